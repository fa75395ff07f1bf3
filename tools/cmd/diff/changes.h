/* What differs between two runs, apart from time. */
#pragma once

#include "cmd/diff/amounts.h"

/* Text is interned. */
struct change {
    const char *id, *title;
    GPtrArray *subjects; /* kernels that changed alike, or one function, or none */
    const char *a, *b;
    bool is_count;
    size_t line; /* where two sources first differ, or 0 */
    const char *a_line, *b_line;
};

/* An array of `struct change *`, which owns them. */
GPtrArray *changes_between(const struct profile *a, const struct profile *b,
                           struct amount_change amount);
