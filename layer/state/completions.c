#include "state/completions.h"

#include "record/hook.h"
#include "state/callback.h"
#include "state/commands.h"

#include <stdlib.h>

static bool is_following;
static atomic_bool destructors_in_use;

/* Later, setting one would wait for the command. */
bool completions_must_watch(const struct queue *queue)
{
    return queue->quirks.locks_in_callbacks && destructors_in_use;
}

static void complete_event(struct event *event, struct thread *thread, cl_int status,
                           uint64_t ticks)
{
    if (event && event->queue)
        commands_complete(event->queue, thread,
                          (struct completion){event->mark, event, .status = status, .ticks = ticks,
                                              .is_last_chance = event->queue->quirks.has_no_clock});
}

/* On some drivers an event keeps its buffers alive, and their destructors would wait for us. */
static void release_memory(struct call *call)
{
    commands_poll(NULL, call->thread, POLL_OR_SKIP);
    commands_watch(NULL, call->thread);
    hook_proceed(call);
}

static void poll_first(struct call *call)
{
    commands_poll(NULL, call->thread, POLL_OR_SKIP);
    hook_proceed(call);
}

static void release_queue(struct call *call)
{
    struct queue *queue = objects_use(queues_find(call_role_pointer(call, ROLE_QUEUE)));
    if (queue && queue->object.references == 1) {
        commands_poll(queue, call->thread, POLL_OR_SKIP);
        commands_watch(queue, call->thread);
    }
    hook_proceed(call);
    if (queue && !queue->object.references)
        commands_watch(queue, call->thread);
    objects_drop(queue);
}

static void count_references(struct call *call)
{
    commands_poll(NULL, call->thread, POLL_OR_WATCH);
    hook_proceed(call);
}

/* Some drivers give stamps early, so those prove nothing about the event. */
static void after_query(struct call *call, void *data __attribute__((unused)))
{
    cl_event handle = POINTER(call, clGetEventInfo, event);
    struct event *event = objects_find_and_use(OBJECT_EVENT, handle);
    if (event && event->queue && event->queue->flight.count) {
        const cl_int *answer = call_role_pointer(call, ROLE_ANSWER);
        cl_int status =
            call->id == CALL_clGetEventInfo ? *answer : outcome_status(call_loader(call), handle);
        if (status <= CL_COMPLETE)
            complete_event(event, call->thread, status,
                           call->id == CALL_clGetEventInfo ? call->end : clock_ticks());
    }
    objects_drop(event);
}

static void query_event(struct call *call)
{
    uint64_t name = call_role(call, ROLE_QUERY);
    const struct event *event =
        name == CL_EVENT_REFERENCE_COUNT
            ? objects_find(OBJECT_EVENT, POINTER(call, clGetEventInfo, event))
            : NULL;
    if (event && event->queue)
        commands_poll(event->queue, call->thread, POLL_OR_SKIP);
    hook_proceed(call);
    cl_int *answer = call->status == CL_SUCCESS ? call_role_pointer(call, ROLE_ANSWER) : NULL;
    if (answer && event && event->queue && commands_hold(event))
        --*answer;
    if (answer && name == CL_EVENT_COMMAND_EXECUTION_STATUS && *answer <= CL_COMPLETE)
        hook_defer(call, after_query, 0);
}

static void query_stamps(struct call *call)
{
    hook_proceed(call);
    if (call->status == CL_SUCCESS && call_role(call, ROLE_QUERY) >= CL_PROFILING_COMMAND_END &&
        !callback_is_inside(POINTER(call, clGetEventProfilingInfo, event)))
        hook_defer(call, after_query, 0);
}

struct relay {
    struct loader *loader;
    struct event *event; /* with a reference, since the callback gives the handle back; or NULL */
    event_callback_fn notify;
    void *user_data;
};

static void free_relay(struct relay *relay)
{
    if (relay && relay->event)
        objects_release(&relay->event->object);
    if (relay)
        objects_drop(relay->event);
    free(relay);
}

/* A callback that never returns can hold up the driver, and with it the whole program. */
static void note_callback(struct thread *thread, cl_event handle)
{
    uint8_t *at =
        thread ? stream_begin(&thread->stream, RECORD_CALLBACK, clock_ticks(), VARINT_MAX_SIZE)
               : NULL;
    if (at)
        stream_commit(&thread->stream, stream_put_number(at, (uintptr_t)handle));
}

static void CL_CALLBACK on_status(cl_event handle, cl_int status, void *argument)
{
    struct relay *relay = argument;
    struct callback callback;
    callback_enter(&callback, relay->loader, handle);
    if (callback.thread && status <= CL_COMPLETE)
        complete_event(relay->event, callback.thread, status, clock_ticks());
    note_callback(callback.thread, handle);
    callback_yield(&callback);
    relay->notify(handle, status, relay->user_data);
    note_callback(callback.thread, callback.outer ? callback.outer->event : NULL);
    callback_leave(&callback);
    free_relay(relay);
}

static void set_callback(struct call *call)
{
    uint64_t *pair = &ARG(call, clSetEventCallback, notify);
    const uint64_t given[] = {pair[0], pair[1]};
    struct relay *relay = given[0] ? malloc(sizeof *relay) : NULL;
    if (relay) {
        *relay = (struct relay){
            call_loader(call),
            objects_use(objects_find(OBJECT_EVENT, POINTER(call, clSetEventCallback, event))),
            (event_callback_fn)call_as_pointer(given[0]), call_as_pointer(given[1])};
        if (relay->event)
            objects_retain(&relay->event->object);
        pair[0] = (uintptr_t)on_status;
        pair[1] = (uintptr_t)relay;
    }
    hook_proceed(call);
    memcpy(pair, given, sizeof given);
    if (call->status != CL_SUCCESS)
        free_relay(relay);
}

struct finishing {
    struct queue *queue;
    uint64_t mark;
};

static void after_finish(struct call *call, void *data)
{
    const struct finishing *finishing = data;
    commands_complete(finishing->queue, call->thread,
                      (struct completion){finishing->mark, .status = call->status,
                                          .ticks = call->end, .is_fatal = call->status < 0});
    objects_drop(finishing->queue);
}

static void finish(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    if (queue && (queue->flight.count || queue->has_unknown_ties))
        *(struct finishing *)hook_defer(call, after_finish, sizeof(struct finishing)) =
            (struct finishing){objects_use(queue), commands_mark(queue)};
    hook_proceed(call);
}

/* A callback or another thread may have released an event during the wait. Intel's runtime tells of
 * a failure by the wait's status alone. */
static void after_wait(struct call *call, void *data __attribute__((unused)))
{
    size_t count = call_wait_count(call);
    bool failed = call->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    bool is_covered = !failed || count == 1;
    for (size_t i = 0; (failed || call->status == CL_SUCCESS) && i < count; i++) {
        struct event *event = objects_find_and_use(OBJECT_EVENT, call_waited(call, i));
        is_covered &= event != NULL;
        if (!failed || count == 1)
            complete_event(event, call->thread, call->status, call->end);
        objects_drop(event);
    }
    if (!is_covered)
        commands_poll(NULL, call->thread, POLL_OR_SKIP);
}

static void wait_for_events(struct call *call)
{
    hook_defer(call, after_wait, 0);
    hook_proceed(call);
}

static void after_blocking_free(struct call *call, void *data __attribute__((unused)))
{
    commands_poll(NULL, call->thread, POLL_OR_SKIP);
}

static void free_blocking(struct call *call)
{
    hook_defer(call, after_blocking_free, 0);
    hook_proceed(call);
}

static void set_user_event(struct call *call)
{
    if ((cl_int)ARG(call, clSetUserEventStatus, execution_status) < 0)
        outcome_expect_aborts();
    hook_proceed(call);
}

static bool wants_releases(enum call_id id)
{
    return destructors_in_use && id == CALL_clReleaseMemObject;
}

HOOK(destructors, .stage = STAGE_PROGRAM, .wants = wants_releases, .around = release_memory);

static void set_destructor(struct call *call)
{
    if (!atomic_exchange(&destructors_in_use, true))
        hook_widen(&destructors_hook);
    hook_proceed(call);
}

static void (*const handlers[CALL_COUNT])(struct call *) = {
    [CALL_clFinish] = finish,
    [CALL_clWaitForEvents] = wait_for_events,
    [CALL_clGetEventInfo] = query_event,
    [CALL_clGetEventProfilingInfo] = query_stamps,
    [CALL_clMemBlockingFreeINTEL] = free_blocking,
    [CALL_clSetEventCallback] = set_callback,
    [CALL_clSetUserEventStatus] = set_user_event,
    [CALL_clReleaseCommandQueue] = release_queue,
    [CALL_clSetMemObjectDestructorCallback] = set_destructor,
    [CALL_clSetMemObjectDestructorAPPLE] = set_destructor,
    [CALL_clBuildProgram] = poll_first, /* an event may keep the old kernels attached */
    [CALL_clCompileProgram] = poll_first,
    [CALL_clGetContextInfo] = count_references,
    [CALL_clGetCommandQueueInfo] = count_references,
    [CALL_clGetMemObjectInfo] = count_references,
    [CALL_clGetSamplerInfo] = count_references,
    [CALL_clGetProgramInfo] = count_references,
    [CALL_clGetKernelInfo] = count_references,
};

static bool wants(enum call_id id)
{
    return is_following && handlers[id];
}

static void around(struct call *call)
{
    handlers[call->id](call);
}

static const cl_uint queries[] = {CL_CONTEXT_REFERENCE_COUNT,
                                  CL_QUEUE_REFERENCE_COUNT,
                                  CL_MEM_REFERENCE_COUNT,
                                  CL_SAMPLER_REFERENCE_COUNT,
                                  CL_PROGRAM_REFERENCE_COUNT,
                                  CL_KERNEL_REFERENCE_COUNT,
                                  CL_EVENT_REFERENCE_COUNT,
                                  CL_EVENT_COMMAND_EXECUTION_STATUS,
                                  CL_PROFILING_COMMAND_END,
                                  CL_PROFILING_COMMAND_COMPLETE,
                                  0};

HOOK(completions, .stage = STAGE_PROGRAM, .has_shortcut = true, .wants = wants, .queries = queries,
     .around = around);

void completions_follow(void)
{
    is_following = true;
    hook_widen(&completions_hook);
}
