/* What moves between the host and each buffer, image or allocation. Those of one size that are made
 * at one place, each after the one before was released, share a row. */
#pragma once

#include "model/symbols/stacks.h"
#include "model/time_range.h"

enum traffic_way { TRAFFIC_TO_DEVICE, TRAFFIC_TO_HOST, TRAFFIC_MAPPED, TRAFFIC_WAYS };

struct traffic_flow {
    uint64_t count, bytes;
    uint64_t timed, timed_ns;
};

/* Text is interned. */
struct traffic_row {
    const char *name;    /* of the first, such as "buffer#3"; NULL for a process's other memory */
    const char *creator; /* the function, or NULL if that call was not seen */
    struct stack *stack; /* of that call, or NULL */
    const struct ocltrace_process *process;
    bool has_data; /* its process was recorded with that */
    int64_t created_ns;
    uint64_t objects, size;
    struct traffic_flow flows[TRAFFIC_WAYS];
    uint64_t total_ns; /* once finished */
};

struct traffic {
    GPtrArray *rows; /* traffic_finish() puts the one with most time first */

    struct stacks *stacks;
    struct pool *pool;
    struct traffic_reading *reading;
    const struct time_range *range; /* to be set, if the consumer is given that filter */
};

/* `stacks` must outlive it. A process whose calls were dropped is left out. */
struct traffic *traffic_new(struct stacks *stacks);
struct consumer traffic_consumer(struct traffic *traffic);
void traffic_finish(struct traffic *traffic);
void traffic_free(struct traffic *traffic);

/* Commands with no times are taken to be like the others. */
static inline uint64_t traffic_ns(const struct traffic_flow *flow)
{
    return flow->timed && flow->timed < flow->count ? flow->timed_ns / flow->timed * flow->count
                                                    : flow->timed_ns;
}
