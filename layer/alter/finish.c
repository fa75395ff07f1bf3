/* OCLTRACE_FINISH: waits for each command once its call is in the trace, so that the command which
 * crashes is the last one there. We poll instead of blocking, in order to give up when the command
 * may be waiting for something that this very thread has yet to do. */
#include "observe/commands.h"
#include "os/errno_guard.h"
#include "os/message.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/queues.h"

#include <stdlib.h>
#include <time.h>

enum {
    LONGEST_PAUSE_NS = 1000 * 1000,
    CALLBACK_PATIENCE_NS = 200 * 1000 * 1000, /* it may need a lock that this thread holds */
};

static atomic_int open_user_events, unsignalled_waits, running_callbacks;
static _Thread_local bool inside_callback __attribute__((tls_model("initial-exec")));

struct listener {
    event_callback_fn notify;
    void *user_data;
};

static void CL_CALLBACK on_event(cl_event event, cl_int status, void *argument)
{
    struct listener listener = *(struct listener *)argument;
    bool was_inside = inside_callback;
    free(argument);
    inside_callback = true;
    running_callbacks++;
    listener.notify(event, status, listener.user_data);
    running_callbacks--;
    inside_callback = was_inside;
}

static void set_callback(struct call *call)
{
    uint64_t *pair = &ARG(call, clSetEventCallback, notify);
    const uint64_t given[] = {pair[0], pair[1]};
    struct listener *listener = given[0] ? malloc(sizeof *listener) : NULL;
    if (listener) {
        *listener = (struct listener){(event_callback_fn)call_as_pointer(given[0]),
                                      call_as_pointer(given[1])};
        pair[0] = (uintptr_t)on_event;
        pair[1] = (uintptr_t)listener;
    }
    hook_proceed(call);
    memcpy(pair, given, sizeof given);
    if (call->status != CL_SUCCESS)
        free(listener);
}

static bool wants(enum call_id id)
{
    return config.settings.finish &&
           (commands_is_one(id) || id == CALL_clSetEventCallback || id == CALL_clCreateUserEvent ||
            id == CALL_clSetUserEventStatus);
}

static void around(struct call *call)
{
    if (call->id == CALL_clSetEventCallback) {
        set_callback(call);
        return;
    }
    hook_proceed(call);
    if (call->status != CL_SUCCESS)
        return;
    open_user_events +=
        (call->id == CALL_clCreateUserEvent) - (call->id == CALL_clSetUserEventStatus);
    unsignalled_waits += (call->id == CALL_clEnqueueWaitSemaphoresKHR) -
                         (call->id == CALL_clEnqueueSignalSemaphoresKHR);
    if (call_has(call->id, ROLE_QUEUE))
        call_add_extra(call, EXTRA_ALTERED, 1);
}

static const char *find_obstacle(long callback_ns)
{
    if (open_user_events > 0)
        return "a user event is not yet set";
    if (unsignalled_waits > 0)
        return "a semaphore is not yet signalled";
    if (inside_callback || callback_ns > CALLBACK_PATIENCE_NS)
        return "one of the program's callbacks is running";
    return NULL;
}

/* Returns why it gave up, or NULL. */
static const char *await(struct loader *loader, cl_event marker)
{
    const char *obstacle;
    for (long pause_ns = 1000, callback_ns = 0; !(obstacle = find_obstacle(callback_ns));) {
        cl_int status = CL_COMPLETE;
        DRIVER(loader, clGetEventInfo)
        (marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
        if (status <= CL_COMPLETE)
            break;
        struct errno_guard guard = errno_guard_begin();
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
        errno_guard_end(guard);
        callback_ns = running_callbacks ? callback_ns + pause_ns : 0;
        pause_ns += pause_ns < LONGEST_PAUSE_NS ? pause_ns / 2 : 0;
    }
    return obstacle;
}

static void after(struct call *call)
{
    static atomic_bool said;
    struct loader *loader = call_loader(call);
    cl_command_queue handle = call_role_pointer(call, ROLE_QUEUE);
    cl_event marker;
    if (call->status != CL_SUCCESS || !handle ||
        DRIVER(loader, clEnqueueMarker)(handle, &marker) != CL_SUCCESS)
        return;
    DRIVER(loader, clFlush)(handle);
    const char *obstacle = await(loader, marker);
    DRIVER(loader, clReleaseEvent)(marker);

    struct queue *queue = call->queue;
    if (queue)
        backlog_sweep(&queue->backlog, call->thread, (struct completion){0});
    if (obstacle && !atomic_exchange(&said, true))
        message_say("OCLTRACE_FINISH does not wait while %s, because that could deadlock",
                    obstacle);
}

HOOK(HOOK_FINISH, .wants = wants, .around = around, .after = after);
