/* Two runs side by side. */
#pragma once

#include "cmd/diff/changes.h"
#include "cmd/diff/kernels.h"

enum subject { SUBJECT_KERNELS, SUBJECT_TRANSFERS, SUBJECT_WALL, SUBJECT_COUNT };

struct comparison {
    const struct profile *profiles[2];
    struct equal_work work;
    GPtrArray *changes;
    struct kernel_timings kernels;
    GArray *timings[SUBJECT_COUNT]; /* of struct timing */
};

/* The profiles are split by size. */
struct comparison comparison_new(const struct profile *a, const struct profile *b, bool whole_runs);
void comparison_clear(struct comparison *comparison);

/* Whether a time is enough of B's to be worth a word, or a doubt. */
bool comparison_matters(const struct comparison *comparison, enum subject subject,
                        const struct timing *timing);

/* Interned: "saxpy", "host-to-device transfers" or "an iteration's wall time"; and "+31%". */
const char *comparison_label(enum subject subject, const struct timing *timing);
const char *comparison_amount(double change);
