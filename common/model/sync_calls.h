/* What a call says about the order of commands, or about their end. */
#pragma once

#include "ocltrace.h"

enum sync_effect {
    SYNC_NONE,
    SYNC_FINISHES,
    SYNC_WAITS,
    SYNC_POLLS,
    SYNC_ASKS_TIMES,
    SYNC_SETS_CALLBACK,
    SYNC_SETS_EVENT,
    SYNC_SETS_QUEUE,
    SYNC_MAKES_USER_EVENT,
    SYNC_MARKER,
    SYNC_BARRIER,
    SYNC_WAITS_FOR_SEMAPHORE
};

enum sync_effect sync_effect_of(const struct ocltrace_function *function);

/* What a clGetEventInfo said of its command, if that was the question. */
int32_t sync_polled_status(const struct ocltrace_call *call, int32_t otherwise);

bool sync_sets_up_queue(const struct ocltrace_function *function);

/* Whether the properties of a call that makes or changes a queue include running out of order. */
bool sync_names_out_of_order(const struct ocltrace_call *call);

/* Whether a command waits for all that its queue had before it. */
static inline bool sync_follows_queue(enum sync_effect effect, bool is_out_of_order,
                                      const struct ocltrace_value *wait_list)
{
    return !is_out_of_order ||
           ((effect == SYNC_MARKER || effect == SYNC_BARRIER) && !wait_list->count);
}
