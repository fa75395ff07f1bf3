/* One time in two runs, with noise told apart from change. docs/diff.md gives the method. */
#pragma once

#include "model/profile.h"

enum timing_verdict {
    TIMING_SLOWER,
    TIMING_FASTER,
    TIMING_LESS_WORK, /* it is shorter in B, which did less */
    TIMING_UNCLEAR,   /* it moved, but no further than these runs' noise can move it */
    TIMING_SAME,
    TIMING_ADDED,
    TIMING_REMOVED,
    TIMING_UNKNOWN, /* a run has no device times for it */
};

struct timing_side {
    uint64_t launches, total_ns; /* or transfers, or iterations */
    double launch_ns;            /* the figure that the verdict rests on; 0 without device times */
    bool is_rough;               /* that figure is a corrected one, of padded events */
    uint64_t bytes;
};

struct timing {
    const char *name, *code; /* a variant has a code, or "other" for those left over */
    struct timing_side a, b;
    enum timing_verdict verdict;
    double change, noise; /* of one launch, as fractions of A's */
    double chance;        /* the part of the noise that a spread of times shows */
    double raw_growth;    /* of all its launches together, for equal work */
    double growth;        /* the same, leaving out what may be noise */
    double worst_growth;  /* what chance may hide, where the verdict is unclear */
};

/* What no pair of runs is trusted beyond. */
struct timing_limits {
    double least_change, least_change_ns;
};

/* Sums over a kernel's work sizes, each weighed by its launches. Starts as zeros. */
struct measure {
    double weight, typical, uncertainty, mean, variance_of_mean;
    double doubt; /* what padded events may be off by */
    bool has_cpu, has_events, is_rough;
};

void measure_add(struct measure *measure, const struct tally *tally, double weight, bool is_cpu);
double measure_typical(const struct measure *measure); /* 0 if nothing was timed */
bool measure_is_cpu(const struct device_row *device);

/* Each of these two gives the verdict on one launch. */
void timing_judge_measures(struct timing *timing, const struct measure *a, const struct measure *b);
void timing_judge(struct timing *timing, double a_ns, double b_ns, double noise,
                  struct timing_limits limits);

/* What a command's time is trusted to, and how uncertain a time is that was measured only once. */
struct timing_limits timing_limits_of(bool is_cpu);
double timing_lone_uncertainty(bool is_cpu);

/* Then this one, with B's launches over A's. */
void timing_judge_growth(struct timing *timing, double launch_ratio, bool b_did_less);

static inline bool timing_is_compared(const struct timing *timing)
{
    return timing->verdict <= TIMING_SAME;
}

const char *timing_word(enum timing_verdict verdict);
