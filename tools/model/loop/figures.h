/* From the longest streak to the figures of a main loop. */
#pragma once

#include "common/model/meter.h"
#include "model/loop/finder.h"
#include "model/loop/loop.h"

/* What else is known of the commands that the finder saw. */
struct loop_setting {
    const struct walk *walk;
    struct coverage *phases;
    const struct figures *figures;
    struct span recorded;
    uint64_t overwritten_ns; /* of that, whose calls are gone */
    bool is_sample;          /* the finder saw only the first of them */
};

/* For a finder that has stopped. NULL unless the loop is a good part of the process's work. */
struct loop *loop_new(struct pool *pool, const struct loop_finder *finder,
                      struct loop_setting setting);

/* Stretches a loop that was found among a process's first records to all that its totals count.
 * Returns false if they show that it is not the main one. A ring lacks the start. */
bool loop_extrapolate(struct loop *loop, const struct walk *of_totals, struct time_split whole,
                      bool has_start);
