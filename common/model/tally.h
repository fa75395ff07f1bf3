/* The counts and times of a set of commands. */
#pragma once

#include "common/model/histogram.h"
#include "common/model/work.h"

/* Starts as zeros. */
struct tally {
    uint64_t count;
    uint64_t outcomes[WORK_OUTCOME_COUNT];
    uint64_t total_ns;          /* END minus START over the timed ones: exact */
    struct histogram durations; /* a sampled command weighs as many as it stands for */
    struct histogram queued;    /* from QUEUED to START */

    /* A reader works these out from the samples, once it has them all. */
    uint64_t estimated_count; /* skipped by sampling, and estimated from their like */
    double skipped_ns, skipped_variance;
};

void tally_add(struct tally *tally, const struct work *work);
void tally_merge(struct tally *into, const struct tally *from);
void tally_clear(struct tally *tally);

/* Weighted sums of durations. */
struct moments {
    double weight, sum, squares;
};

/* Of one group of like commands. One that was timed with one chance in p stands for p - 1 skipped
 * ones. Starts as zeros. */
struct sample {
    uint64_t skipped;
    struct moments stand_ins; /* each weighs p - 1 */
    struct moments spread;    /* each weighs p (p - 1), as in the Horvitz-Thompson variance */
};

void sample_add(struct sample *sample, const struct work *work);
void sample_merge(struct sample *into, const struct sample *from);
