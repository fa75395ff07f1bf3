/* The counts and times of a set of commands. */
#pragma once

#include "common/model/histogram.h"
#include "common/model/work.h"

/* How the commands were timed. The totals store this member by member. */
struct tally_ways {
    uint64_t inside, padded;      /* of the timed ones */
    uint64_t excess_ns, doubt_ns; /* of the padded ones */
    uint64_t passed_over;         /* by sampling, of the unwatched ones */
    uint64_t stood_for,
        stood_for_doubt_ns; /* how many the sampled ones stand for, and with what doubt */
};

/* Starts as zeros. */
struct tally {
    uint64_t count;
    uint64_t outcomes[WORK_OUTCOME_COUNT];
    uint64_t total_ns;          /* the sum of the timed ones' durations */
    struct histogram durations; /* a sampled command weighs as many as it stands for */
    struct histogram queued;    /* from QUEUED to START */
    struct histogram rough;     /* durations whose doubt matters, which are not among the others */
    struct tally_ways ways;

    /* A reader works these out from the samples, once it has them all. */
    uint64_t estimated_count; /* skipped by sampling, and estimated from their like */
    double skipped_ns, skipped_variance;
    bool is_rough; /* `durations` has had to take in the rough ones */
};

void tally_add(struct tally *tally, const struct work *work);
void tally_merge(struct tally *into, const struct tally *from);
void tally_merge_sums(struct tally *into, const struct tally *from); /* not the histograms */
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
    uint64_t peers;           /* see sample_peers() */
};

/* A group may have few timed commands, or none. Then its peers speak for it: all the timed
 * commands of its function and kernel whose size is within the same power of two. This gives the id
 * of a group for those, which no trace uses. */
uint64_t sample_peers(const struct work *work, uint64_t kernel_id);
void sample_add_peer(struct sample *peers, const struct work *work);

void sample_add(struct sample *sample, const struct work *work);
void sample_merge(struct sample *into, const struct sample *from);
