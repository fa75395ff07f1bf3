/* Brackets for our functions that a driver calls back. */
#ifndef STATE_CALLBACK_H
#define STATE_CALLBACK_H

#include "record/loader.h"
#include "record/thread.h"

#include <errno.h>

struct callback {
    struct thread *thread; /* NULL if memory ran out */
    bool by_symbol;
    int error;
    const struct event_frame *calling_back;
};

/* Until callback_yield(), our own calls to `loader` stay out of the trace. */
static inline struct callback callback_enter(const struct loader *loader)
{
    struct callback callback = {.error = errno, .thread = thread_current()};
    if (callback.thread) {
        callback.calling_back = callback.thread->calling_back;
        callback.by_symbol = callback.thread->by_symbol;
        callback.thread->by_symbol = loader->way != WAY_LAYER;
    }
    return callback;
}

/* Marks it as this event's callback. `frame` must last until callback_leave(). */
static inline void callback_is_for(struct callback callback, cl_event event,
                                   struct event_frame *frame)
{
    *frame = (struct event_frame){event, callback.calling_back};
    if (callback.thread)
        callback.thread->calling_back = frame;
}

/* Before the program's own callback runs: the calls from here on are the program's. */
static inline void callback_yield(struct callback callback)
{
    if (callback.thread)
        callback.thread->by_symbol = false;
    errno = callback.error;
}

static inline void callback_leave(struct callback callback)
{
    if (callback.thread) {
        callback.thread->by_symbol = callback.by_symbol;
        callback.thread->calling_back = callback.calling_back;
    }
}

#endif
