/* What a process's totals tell of a loop that was found among its first records. */
#pragma once

#include "model/loop/history.h"
#include "model/loop/loop.h"

/* The type, with the times that the totals have for its commands. */
struct command_type loop_totals_type(const struct walk *of_totals, struct command_type type);

struct loop_totals {
    uint64_t iterations;
    uint64_t commands; /* of the whole process */
    struct span enqueues;

    /* The device's time on commands that were all enqueued before the loop, or all after it. What
     * ran beside the loop's own commands is left out. */
    struct time_split before, after;
};

/* Without the loop's start, it begins with the first command of its most regular part. */
struct loop_totals loop_totals_of(const struct walk *of_totals, const struct loop *loop,
                                  const struct time_split *whole, bool has_start);
