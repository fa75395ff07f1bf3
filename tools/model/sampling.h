/* A tally's estimates: for the commands that sampling skipped, and of the error of its times. */
#pragma once

#include "common/model/tally.h"
#include "model/work.h"

/* One process's groups of sampled commands, until its last command is known. */
GHashTable *sampling_new(void);
void sampling_add(GHashTable *sampling, struct tally *tally, uint64_t group,
                  const struct sample *sample);

/* Adds each group's estimate to its tally, and frees the sampling. */
void sampling_finish(GHashTable *sampling);

/* `total_ns` and the estimate together. The error is half the width of sampling's 95% confidence
 * interval, plus the doubt, which is the most that padded events can still be off by. */
uint64_t tally_estimate_ns(const struct tally *tally);
uint64_t tally_error_ns(const struct tally *tally);
uint64_t tally_doubt_ns(const struct tally *tally);

/* Whether the doubt matters; and whether that or sampling makes the total an estimate. */
bool tally_is_doubtful(const struct tally *tally);
bool tally_is_estimate(const struct tally *tally);

/* Once the tally is whole, decides whether its percentiles count the rough durations. */
void tally_choose_durations(struct tally *tally);

/* "inside", "event", "mixed", or NULL if nothing was timed. */
const char *tally_clock_word(const struct tally *tally);

/* How many of the commands tally_estimate_ns() accounts for. */
static inline uint64_t tally_accounted(const struct tally *tally)
{
    return tally->outcomes[WORK_TIMED] + tally->estimated_count;
}
