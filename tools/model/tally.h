/* The counts and times of a set of commands, with an estimate for those that sampling skipped. */
#pragma once

#include "model/histogram.h"
#include "model/work.h"

/* Starts as zeros. */
struct tally {
    uint64_t count;
    uint64_t outcomes[WORK_OUTCOME_COUNT];
    uint64_t total_ns;          /* END minus START over the timed ones: exact */
    struct histogram durations; /* a sampled command weighs as many as it stands for */
    struct histogram queued;    /* from QUEUED to START */

    uint64_t estimated_count; /* skipped by sampling, and estimated from their like */
    double skipped_ns, skipped_variance;
};

/* One process's groups of sampled commands, until its last command is known. */

GHashTable *sampling_new(void);
/* Adds each group's estimate to its tally, and frees the sampling. */
void sampling_finish(GHashTable *sampling);

void tally_add(struct tally *tally, const struct work *work, GHashTable *sampling);
void tally_clear(struct tally *tally);

/* `total_ns` and the estimate together, and half the width of their 95% confidence interval. */
uint64_t tally_estimate_ns(const struct tally *tally);
uint64_t tally_error_ns(const struct tally *tally);

/* How many of the commands tally_estimate_ns() accounts for. */
static inline uint64_t tally_accounted(const struct tally *tally)
{
    return tally->outcomes[WORK_TIMED] + tally->estimated_count;
}
