/* From the longest streak to the figures of a main loop. */
#pragma once

#include "common/model/meter.h"
#include "model/loop/finder.h"
#include "model/loop/loop.h"

/* The rest of a process of which the finder saw only the first records. */
struct loop_rest {
    const struct walk *of_totals;
    struct time_split whole;
    int64_t first_gap_ns; /* a loop that is found after this may have begun in the gap */
};

/* What else is known of the commands that the finder saw. */
struct loop_setting {
    const struct walk *walk;
    struct coverage *phases;
    const struct figures *figures;
    struct span recorded;
    uint64_t overwritten_ns;      /* of that, whose calls are gone */
    const struct loop_rest *rest; /* or NULL */
};

/* For a finder that has stopped. NULL unless the loop is a good part of the process's work. */
struct loop *loop_new(struct pool *pool, const struct loop_finder *finder,
                      struct loop_setting setting);
