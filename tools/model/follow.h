/* Walks a trace's processes side by side while they write it, and takes in new ones as they start.
 */
#pragma once

#include "model/walk.h"

#include <time.h>

enum { FOLLOW_PAUSE_US = 20000 }; /* between two looks at a trace that has nothing new */

struct followed {
    const struct ocltrace_process *process;
    struct consumer consumer;
    struct walk *walk; /* NULL until its turn comes */
    bool is_running;
    bool is_behind; /* time ran out before all of it was read */
};

/* Set the first four members, and leave the rest as zeros. */
struct follower {
    struct ocltrace *trace;
    void *context;
    bool (*takes)(void *context, const struct ocltrace_process *process);
    /* Asked when a process's turn comes. That consumer's `begin` follows, and in time its `end`. */
    struct consumer (*consumer)(void *context, const struct ocltrace_process *process);

    GQueue open;  /* of struct followed: the processes that may have more to give */
    size_t known; /* of the trace's processes, how many have been offered to `takes` */
    size_t taken;
};

/* Reads what is new, for about `most_us` microseconds at most. Returns false once the trace has
 * processes, none of those taken is running, and all that they wrote has been read. */
bool follow_update(struct follower *follower, int64_t most_us);

/* Ends every walk, one after another. With `reads_rest`, each process is first read to its end. */
void follow_finish(struct follower *follower, bool reads_rest);

/* Now, on one of the clocks that a process's origin is given on. */
uint64_t follow_clock_ns(clockid_t clock);
