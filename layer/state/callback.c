#include "state/callback.h"

#include <errno.h>

static THREAD_LOCAL const struct callback *innermost;
static atomic_int running;

void callback_enter(struct callback *callback, const struct loader *loader, cl_event event)
{
    *callback = (struct callback){.error = errno, .event = event, .outer = innermost};
    innermost = callback;
    running += event != NULL;
    if ((callback->thread = thread_current())) {
        callback->by_symbol = callback->thread->by_symbol;
        callback->thread->by_symbol = loader->way != WAY_LAYER;
        pace_end_run(&callback->thread->pace);
    }
}

void callback_yield(const struct callback *callback)
{
    if (callback->thread)
        callback->thread->by_symbol = false;
    errno = callback->error;
}

void callback_leave(const struct callback *callback)
{
    if (callback->thread) {
        callback->thread->by_symbol = callback->by_symbol;
        pace_end_run(&callback->thread->pace);
    }
    running -= callback->event != NULL;
    innermost = callback->outer;
}

bool callback_is_inside(cl_event event)
{
    const struct callback *at = innermost;
    while (at && !(event ? at->event == event : at->event != NULL))
        at = at->outer;
    return at;
}

bool callback_is_running(void)
{
    return running > 0;
}
