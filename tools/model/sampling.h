/* Estimates the time of the commands that sampling skipped. */
#pragma once

#include "common/model/tally.h"
#include "model/work.h"

/* One process's groups of sampled commands, until its last command is known. */
GHashTable *sampling_new(void);
void sampling_add(GHashTable *sampling, struct tally *tally, uint64_t group,
                  const struct sample *sample);

/* Adds each group's estimate to its tally, and frees the sampling. */
void sampling_finish(GHashTable *sampling);

/* `total_ns` and the estimate together, and half the width of their 95% confidence interval. */
uint64_t tally_estimate_ns(const struct tally *tally);
uint64_t tally_error_ns(const struct tally *tally);

/* How many of the commands tally_estimate_ns() accounts for. */
static inline uint64_t tally_accounted(const struct tally *tally)
{
    return tally->outcomes[WORK_TIMED] + tally->estimated_count;
}
