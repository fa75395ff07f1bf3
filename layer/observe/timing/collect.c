/* When to sweep the backlogs: whenever the program learns that a command is over, so that its
 * times are safe from then on, and before anything that our held events could disturb. */
#include "observe/timing/timing.h"
#include "record/hook.h"
#include "state/callback.h"
#include "state/queues.h"

#include <stdlib.h>

static const struct completion unseen;
static atomic_bool destructors_in_use;

static void sweep_event(struct loader *loader, struct thread *thread, cl_event event, cl_int status)
{
    struct queue *queue = backlog_any() ? queues_of_event(loader, event) : NULL;
    if (queue)
        backlog_sweep(&queue->backlog, thread,
                      (struct completion){.event = event, .status = status});
}

static void sweep_first(struct call *call)
{
    backlog_sweep_all(call->thread);
    hook_proceed(call);
}

/* On some drivers an event keeps its buffers alive, and their destructors would wait for us. */
static void release_memory(struct call *call)
{
    backlog_sweep_all(call->thread);
    if (destructors_in_use)
        backlog_watch_all();
    hook_proceed(call);
}

static void set_destructor(struct call *call)
{
    destructors_in_use = true;
    hook_proceed(call);
}

static void retain_queue(struct call *call)
{
    hook_proceed(call);
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    if (queue && call->status == CL_SUCCESS)
        queue->references++;
}

/* The address may be reused as soon as the driver has it, so the count drops first. */
static void release_queue(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    if (queue) {
        backlog_sweep(&queue->backlog, call->thread, unseen);
        if (--queue->references == 0)
            backlog_watch(&queue->backlog);
    }
    hook_proceed(call);
}

static void query_object(struct call *call)
{
    switch (call_role(call, ROLE_QUERY)) {
    case CL_CONTEXT_REFERENCE_COUNT:
    case CL_QUEUE_REFERENCE_COUNT:
    case CL_MEM_REFERENCE_COUNT:
    case CL_SAMPLER_REFERENCE_COUNT:
    case CL_PROGRAM_REFERENCE_COUNT:
    case CL_KERNEL_REFERENCE_COUNT:
        sweep_first(call);
        break;
    default:
        hook_proceed(call);
    }
}

static void query_event(struct call *call)
{
    bool counts = call_role(call, ROLE_QUERY) == CL_EVENT_REFERENCE_COUNT;
    if (counts)
        backlog_sweep_all(call->thread);
    hook_proceed(call);
    cl_uint *count = call_role_pointer(call, ROLE_ANSWER);
    if (counts && count && call->status == CL_SUCCESS &&
        backlog_holding(POINTER(call, clGetEventInfo, event)))
        --*count;
}

struct relay {
    struct loader *loader;
    event_callback_fn notify;
    void *user_data;
};

static void CL_CALLBACK on_status(cl_event event, cl_int status, void *argument)
{
    struct relay relay = *(struct relay *)argument;
    struct callback callback = callback_enter(relay.loader);
    struct event_frame frame;
    callback_is_for(callback, event, &frame);
    free(argument);
    if (callback.thread && status <= CL_COMPLETE && !relay.loader->retired)
        sweep_event(relay.loader, callback.thread, event, status);
    callback_yield(callback);
    relay.notify(event, status, relay.user_data);
    callback_leave(callback);
}

static void set_callback(struct call *call)
{
    uint64_t *notify = &ARG(call, clSetEventCallback, notify);
    uint64_t *user_data = &ARG(call, clSetEventCallback, user_data);
    struct relay own = {call_loader(call), (event_callback_fn)call_as_pointer(*notify),
                        call_as_pointer(*user_data)};
    struct relay *relay = own.notify ? malloc(sizeof *relay) : NULL;
    if (relay) {
        *relay = own;
        *notify = (uintptr_t)on_status;
        *user_data = (uintptr_t)relay;
    }
    hook_proceed(call);
    *notify = (uintptr_t)own.notify;
    *user_data = (uintptr_t)own.user_data;
    if (call->status != CL_SUCCESS)
        free(relay);
}

static void finish(struct call *call)
{
    call->earlier_command = timing_last_command();
    hook_proceed(call);
}

static void after_finish(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    struct completion seen = {.last_command = call->earlier_command, .ticks = call->end};
    if (queue)
        backlog_sweep(&queue->backlog, call->thread, call->status == CL_SUCCESS ? seen : unseen);
}

/* A callback or another thread may have released an event during the wait, so the driver is asked
 * only about those that we hold. Intel's runtime tells of a failure by the wait's status alone. */
static void after_wait(struct call *call)
{
    const cl_event *events = call_role_pointer(call, ROLE_WAIT_LIST);
    size_t count = (size_t)ARG(call, clWaitForEvents, num_events);
    bool failed = call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST && count == 1;
    bool covered = call->status == CL_SUCCESS;
    for (size_t i = 0; (failed || call->status == CL_SUCCESS) && i < count; i++) {
        struct backlog *backlog = backlog_holding(events[i]);
        if (backlog)
            backlog_sweep(backlog, call->thread,
                          (struct completion){.event = events[i], .status = call->status});
        else
            covered = false;
    }
    if (!covered)
        backlog_sweep_all(call->thread);
}

static void after_status(struct call *call)
{
    const cl_int *status = call_role_pointer(call, ROLE_ANSWER);
    if (call_role(call, ROLE_QUERY) == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        call->status == CL_SUCCESS && status && *status <= CL_COMPLETE)
        sweep_event(call_loader(call), call->thread, POINTER(call, clGetEventInfo, event), *status);
}

/* Some drivers give the first stamps early, so this proves nothing about the event itself. */
static void after_times(struct call *call)
{
    if (call->status == CL_SUCCESS && call_role(call, ROLE_QUERY) >= CL_PROFILING_COMMAND_END)
        sweep_event(call_loader(call), call->thread, POINTER(call, clGetEventProfilingInfo, event),
                    CL_QUEUED);
}

static void after_blocking_free(struct call *call)
{
    backlog_sweep_all(call->thread);
}

static const struct {
    void (*around)(struct call *);
    void (*after)(struct call *);
} handlers[CALL_COUNT] = {
    [CALL_clFinish] = {finish, after_finish},
    [CALL_clWaitForEvents] = {NULL, after_wait},
    [CALL_clGetEventInfo] = {query_event, after_status},
    [CALL_clGetEventProfilingInfo] = {NULL, after_times},
    [CALL_clMemBlockingFreeINTEL] = {NULL, after_blocking_free},
    [CALL_clSetEventCallback] = {set_callback, NULL},
    [CALL_clRetainCommandQueue] = {retain_queue, NULL},
    [CALL_clReleaseCommandQueue] = {release_queue, NULL},
    [CALL_clReleaseMemObject] = {release_memory, NULL},
    [CALL_clSetMemObjectDestructorCallback] = {set_destructor, NULL},
    [CALL_clSetMemObjectDestructorAPPLE] = {set_destructor, NULL},
    [CALL_clReleaseContext] = {sweep_first, NULL},
    [CALL_clBuildProgram] = {sweep_first, NULL}, /* an event may keep the old kernels attached */
    [CALL_clCompileProgram] = {sweep_first, NULL},
    [CALL_clGetContextInfo] = {query_object, NULL},
    [CALL_clGetCommandQueueInfo] = {query_object, NULL},
    [CALL_clGetMemObjectInfo] = {query_object, NULL},
    [CALL_clGetSamplerInfo] = {query_object, NULL},
    [CALL_clGetProgramInfo] = {query_object, NULL},
    [CALL_clGetKernelInfo] = {query_object, NULL},
};

static bool wants(enum call_id id)
{
    return timing_is_on() && (handlers[id].around || handlers[id].after);
}

static void around(struct call *call)
{
    if (handlers[call->id].around)
        handlers[call->id].around(call);
    else
        hook_proceed(call);
}

static void after(struct call *call)
{
    if (handlers[call->id].after)
        handlers[call->id].after(call);
}

HOOK(HOOK_COLLECT, .wants = wants, .around = around, .after = after);
