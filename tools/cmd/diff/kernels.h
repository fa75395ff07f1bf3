/* Each kernel's device time in two runs. Kernels are matched by name, whichever device ran them.
 * Where a name has several programs, those are matched by code too, and the ones that are left over
 * are taken together. */
#pragma once

#include "cmd/diff/equal_work.h"
#include "cmd/diff/timing.h"

struct kernel_timings {
    GArray *list;    /* of struct timing: changes first, then the most expensive */
    size_t compared; /* those with times in both runs, not counting variants */
    double growth;   /* the same for all kernels together, with the added and the removed */
};

/* The profiles are split by size. */
struct kernel_timings kernels_compare(const struct profile *a, const struct profile *b,
                                      const struct equal_work *work);
