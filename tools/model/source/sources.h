/* The sources of one process's kernels, each read when it is first asked about. */
#pragma once

#include "model/catalog.h"
#include "model/source/parameters.h"

/* Starts as zeros. */
struct sources {
    GHashTable *by_kernel;
    const struct program *program; /* the latest that was read, with its text and its tokens */
    char *text;
    GArray *tokens;
    struct definitions *definitions; /* NULL until needed */
    uint64_t bytes_read;
};

/* Both give NULL where the trace has no source, and once so much has been read that a check would
 * be slow. The tokens last until the next call, and the parameters until sources_clear(). */
const GArray *sources_tokens(struct sources *sources, const struct ocltrace_process *process,
                             const struct program *program);
const struct parameters *sources_parameters(struct sources *sources,
                                            const struct ocltrace_process *process,
                                            const struct kernel *kernel);

void sources_clear(struct sources *sources);
