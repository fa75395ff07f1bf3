/* Each kernel's device time in two runs, with noise told apart from change. docs/diff.md gives the
 * method. Kernels are matched by name, whichever device ran them. Where a name has several
 * programs, those are matched by code too, and the ones that are left over are taken together. */
#pragma once

#include "model/profile.h"

enum timing_verdict {
    TIMING_SLOWER,
    TIMING_FASTER,
    TIMING_UNCLEAR, /* it moved, but no further than these runs' noise can move it */
    TIMING_SAME,
    TIMING_ADDED,
    TIMING_REMOVED,
    TIMING_UNKNOWN, /* a run has no device times for it */
};

struct timing_side {
    uint64_t launches, total_ns;
    double launch_ns; /* the figure that the verdict rests on; 0 without device times */
    bool is_rough;    /* that figure is a corrected one, of padded events */
};

struct timing {
    const char *name, *code; /* a variant has a code, or "other" for those left over */
    struct timing_side a, b;
    enum timing_verdict verdict;
    double change, noise; /* of one launch, as fractions */
    double raw_growth;    /* of all its launches together */
    double growth;        /* the same, leaving out what may be noise */
};

struct timings {
    GArray *kernels; /* of struct timing: changes first, then the most expensive */
    size_t compared; /* those with times in both runs, not counting variants */
    double growth;   /* the same for all kernels together, with the added and the removed */
};

/* The profiles are split by size. */
struct timings timings_compare(const struct profile *a, const struct profile *b);

const char *timings_word(enum timing_verdict verdict);
