/* OCLTRACE_FINISH: waits for each command once its call is in the trace, so that the command which
 * crashes is the last one there. We poll instead of blocking, in order to give up when the command
 * may be waiting for something that this very thread has yet to do. */
#include "os/message.h"
#include "os/task.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/callback.h"
#include "state/enqueues.h"

enum {
    LONGEST_PAUSE_NS = 1000 * 1000,
    CALLBACK_PATIENCE_NS = 200 * 1000 * 1000, /* it may need a lock that this thread holds */
};

static atomic_int unsignalled_waits;

static const char *find_obstacle(long callback_ns)
{
    if (events_any_unset())
        return "a user event is not yet set";
    if (unsignalled_waits > 0)
        return "a semaphore is not yet signalled";
    if (callback_is_inside(NULL) || callback_ns > CALLBACK_PATIENCE_NS)
        return "one of the program's callbacks is running";
    return NULL;
}

/* Returns why it gave up, or NULL. */
static const char *await(struct loader *loader, cl_event marker)
{
    const char *obstacle;
    for (long pause_ns = 1000, callback_ns = 0; !(obstacle = find_obstacle(callback_ns));) {
        if (outcome_status(loader, marker) <= CL_COMPLETE)
            break;
        task_sleep(pause_ns);
        callback_ns = callback_is_running() ? callback_ns + pause_ns : 0;
        pause_ns += pause_ns < LONGEST_PAUSE_NS ? pause_ns / 2 : 0;
    }
    return obstacle;
}

static void after(struct call *call, void *data __attribute__((unused)))
{
    static atomic_bool said;
    struct loader *loader = call_loader(call);
    cl_command_queue handle = call_role_pointer(call, ROLE_QUEUE);
    cl_event marker;
    if (DRIVER(loader, clEnqueueMarker)(handle, &marker) != CL_SUCCESS)
        return;
    DRIVER(loader, clFlush)(handle);
    const char *obstacle = await(loader, marker);
    DRIVER(loader, clReleaseEvent)(marker);

    struct queue *queue = queues_find(handle);
    if (queue)
        commands_poll(queue, call->thread, obstacle ? POLL_OR_SKIP : POLL_ANYWAY);
    if (obstacle && !atomic_exchange(&said, true))
        message_say("OCLTRACE_FINISH does not wait while %s, because that could deadlock",
                    obstacle);
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (call->status != CL_SUCCESS || !call_has(call->id, ROLE_QUEUE))
        return;
    unsignalled_waits += (call->id == CALL_clEnqueueWaitSemaphoresKHR) -
                         (call->id == CALL_clEnqueueSignalSemaphoresKHR);
    call_add_extra(call, EXTRA_ALTERED, 1);
    hook_defer(call, after, 0);
}

static void begin(void)
{
    if (config.settings.finish) {
        enqueues_follow();
        events_follow_user_events();
    }
}

static bool wants(enum call_id id)
{
    return config.settings.finish && call_has(id, ROLE_EVENT);
}

HOOK(finish, .stage = STAGE_ALTER, .begin = begin, .wants = wants, .around = around);
