/* A stretch of a run, as --from and --to give it. Its times count from the start of the earliest
 * process, and processes line up by the wall clock. A call belongs to the stretch in which it
 * began, and a command to the one in which it was enqueued. */
#pragma once

#include "common/model/coverage.h"
#include "model/walk.h"

#define TIME_RANGE_ALL ((struct span){INT64_MIN, INT64_MAX})

struct time_range {
    uint64_t zero_realtime_ns;
    struct span span; /* it holds its start, and not its end */
};

/* When the earliest process started, by the wall clock. */
uint64_t time_range_zero(const struct ocltrace *trace);

/* The stretch on a process's own clock. NULL is the whole run. */
struct span time_range_of(const struct time_range *range, const struct ocltrace_process *process);

/* A consumer that tells `inner` only of the stretch, and lasts as long as the pool. `begin`, `end`
 * and the observer are told everything, and so is `event` if it `sees_outside_range`. */
struct consumer time_range_filter(struct pool *pool, const struct time_range *range,
                                  struct consumer inner);
