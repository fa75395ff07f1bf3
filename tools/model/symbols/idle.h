/* Where devices wait for the program: the long pauses between one enqueue or wait and the next, as
 * far as none of the process's commands was unfinished. They are grouped by those two calls. */
#pragma once

#include "common/model/coverage.h"
#include "model/symbols/stacks.h"
#include "model/walk.h"

/* Text is interned. */
struct idle_call {
    const char *function, *kernel; /* `kernel` may be NULL */
    struct stack *stack;           /* so may this */
};

struct idle_place {
    struct idle_call after, until;
    uint64_t count, total_ns;
    struct span longest;
    const struct ocltrace_process *process; /* that had the longest */

    /* Parts of the total. The first two are known only in a trace with stacks. */
    uint64_t computing_ns, asleep_ns;
    uint64_t calls_ns;        /* in other OpenCL calls, such as those that make buffers */
    const char *slowest_call; /* of those, or NULL */
    uint64_t slowest_ns;
};

struct idle {
    GPtrArray *places; /* idle_finish() puts the one with most time first */
    uint64_t count, total_ns;
    uint64_t building_ns;     /* of the total: gaps that are mostly builds, and have no place */
    uint64_t unjudged_ns;     /* of pauses in which a command without times may have been running */
    uint64_t least_asleep_ns; /* of the total: what its processes' processor time cannot cover */

    struct stacks *stacks;
    GHashTable *index;
    struct pool *pool;
    struct idle_reading *reading;
};

/* `stacks` must outlive it. A process whose calls were dropped is left out. */
struct idle *idle_new(struct stacks *stacks);
struct consumer idle_consumer(struct idle *idle);
void idle_finish(struct idle *idle);
void idle_free(struct idle *idle);

/* Interned: "computing", "60% asleep, 40% computing", or "" if the trace cannot tell. */
const char *idle_activity(const struct idle_place *place);
