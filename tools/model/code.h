/* A process's code, by the keys that name it from one run to the next. */
#pragma once

#include "model/catalog.h"

struct code {
    uint64_t blob;
    uint64_t key;
    uint64_t most_bytes; /* of the blob that belong to the code */
};

/* A program's source or IL, or its first binary. */
struct code code_of_program(const struct ocltrace_facts *facts, const struct program *program);

static inline struct code code_of_blob(uint64_t blob)
{
    return (struct code){blob, blob, UINT64_MAX};
}

/* With a NUL after it, to be freed. NULL if the trace lacks it, or it is over 1 GiB. */
char *code_read(const struct ocltrace_process *process, struct code code, size_t *size);
