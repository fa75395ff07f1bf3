#include "model/code.h"

enum { MOST_CODE_BYTES = 1 << 30 };

struct code code_of_program(const struct ocltrace_facts *facts, const struct program *program)
{
    const struct ocltrace_note *stable = ocltrace_note_by_id(facts, "source-key", program->id);
    if (!stable)
        return code_of_blob(program->blob);
    return (struct code){program->blob, ocltrace_number(stable, "key"),
                         ocltrace_number(stable, "length")};
}

char *code_read(const struct ocltrace_process *process, struct code code, size_t *size)
{
    uint64_t stored;
    if (!ocltrace_blob_size(process, code.blob, &stored) || stored > MOST_CODE_BYTES)
        return NULL;
    *size = (size_t)MIN(stored, code.most_bytes);
    g_autofree char *bytes = g_try_malloc0(*size + 1);
    bool is_whole = bytes && ocltrace_blob_read(process, code.blob, 0, bytes, *size) == *size;
    return is_whole ? g_steal_pointer(&bytes) : NULL;
}
