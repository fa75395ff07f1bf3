/* Finds a process's main loop in one pass over its commands, in bounded memory. It searches the
 * history each time that fills up, and then only follows the loop for as long as that lasts. */
#pragma once

#include "model/loop/streak.h"

struct loop_finder {
    struct history *history;
    struct streak *current;           /* one that may go on, or NULL */
    struct streak *longest;           /* of those that have ended, or NULL */
    struct span active;               /* from the first enqueue to the last command's end */
    int64_t built_ns, first_built_ns; /* during that, and before it */
};

struct loop_finder loop_finder_new(void);
void loop_finder_clear(struct loop_finder *finder);

void loop_finder_enqueued(struct loop_finder *finder, const struct ocltrace_call *call,
                          const struct work *work);
void loop_finder_finished(struct loop_finder *finder, const struct work *work);

/* At the end, or at a gap in the records: no loop goes on beyond this. */
void loop_finder_stop(struct loop_finder *finder);
