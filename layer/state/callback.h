/* Brackets for our functions that a driver calls back. */
#pragma once

#include "record/loader.h"
#include "record/thread.h"

struct callback {
    struct thread *thread; /* NULL if memory ran out */
    bool by_symbol;
    int error;
    cl_event event; /* whose callback it is, or NULL */
    const struct callback *outer;
};

/* Until callback_yield(), our own calls to `loader` stay out of the trace. */
void callback_enter(struct callback *callback, const struct loader *loader, cl_event event);

/* Before the program's own callback runs: the calls from here on are the program's. */
void callback_yield(const struct callback *callback);

void callback_leave(const struct callback *callback);

/* Whether this thread is inside the callback of that event, or with NULL of any event. */
bool callback_is_inside(cl_event event);

/* Whether any thread is inside an event's callback. */
bool callback_is_running(void);
