/* The distinct pieces of code in a set of traces, each with all that is known of it. */
#pragma once

#include "model/code.h"

/* Distinct texts, in the order in which they came. */
struct lines {
    GPtrArray *list;
    GHashTable *seen;
};

struct piece {
    struct code code;
    const struct ocltrace_process *process; /* that holds the blob */
    const char *origin;                     /* source, il or binary */
    const char *ending;
    const struct piece *replaced; /* what it stood for under --replace, or NULL */
    struct lines options, logs, kernels, binaries;
};

enum { COLLECTION_MOST_MIB = 256 };

/* Of struct piece, all in the pool. NULL if, the code itself apart, they would hold more. */
GPtrArray *collection_gather(struct pool *pool, const struct ocltrace *trace);
