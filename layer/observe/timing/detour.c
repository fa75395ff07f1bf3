#include "observe/timing/detour.h"

#include "record/hook.h"
#include "record/own_time.h"

static atomic_bool is_in_use;

static bool wants(enum call_id id)
{
    return is_in_use && (id == CALL_clReleaseCommandQueue || id == CALL_clGetEventInfo);
}

static void release_queue(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    cl_command_queue twin = NULL;
    if (queue && queue->object.references == 1)
        twin = atomic_exchange(&queue->detour.twin, NULL);
    hook_proceed(call);
    if (twin)
        DRIVER(call_loader(call), clReleaseCommandQueue)(twin);
}

static void query_event(struct call *call)
{
    hook_proceed(call);
    cl_command_type *answer = call_role_pointer(call, ROLE_ANSWER);
    if (call->status != CL_SUCCESS || !answer ||
        call_role(call, ROLE_QUERY) != CL_EVENT_COMMAND_TYPE)
        return;
    const struct event *event = objects_find(OBJECT_EVENT, POINTER(call, clGetEventInfo, event));
    if (event && event->stands_for)
        *answer = event->stands_for;
}

static void around(struct call *call)
{
    (call->id == CALL_clGetEventInfo ? query_event : release_queue)(call);
}

HOOK(detours, .stage = STAGE_DRIVER, .wants = wants, .around = around);

void detour_pass(struct call *call)
{
    struct detour *detour = &call->command->queue->detour;
    mutex_lock(&detour->lock);
    detour->passing++;
    mutex_unlock(&detour->lock);
    hook_proceed(call);
    detour->passing--;
}

static cl_command_queue twin_of(struct queue *queue, struct thread *thread)
{
    if (queue->detour.twin || !queue->object.references)
        return queue->detour.twin;
    if (!atomic_exchange(&is_in_use, true))
        hook_widen(&detours_hook);
    uint64_t start = clock_ticks();
    struct query query = ABOUT(queue->loader, clGetCommandQueueInfo, queue->object.handle);
    queue->detour.twin = DRIVER(queue->loader, clCreateCommandQueue)(
        query_handle(query, CL_QUEUE_CONTEXT), queue->device->object.handle,
        CL_QUEUE_PROFILING_ENABLE, NULL);
    own_time_since(thread, start);
    return queue->detour.twin;
}

/* Makes the twin wait for all that is on the queue. */
static bool branch(const struct queue *queue, cl_command_queue twin)
{
    struct loader *loader = queue->loader;
    cl_event marker;
    if (DRIVER(loader, clEnqueueMarkerWithWaitList)(queue->object.handle, 0, NULL, &marker))
        return false;
    cl_int status = DRIVER(loader, clEnqueueBarrierWithWaitList)(twin, 1, &marker, NULL);
    DRIVER(loader, clReleaseEvent)(marker);
    return status == CL_SUCCESS;
}

static void swap_role(struct call *call, enum api_role role, uint64_t *value)
{
    uint64_t old = call_role(call, role);
    if (call_has(call->id, role))
        call->args[call_roles[call->id][role]] = *value;
    *value = old;
}

static void proceed_on(struct call *call, cl_command_queue twin)
{
    cl_event ours = NULL;
    const enum api_role roles[] = {ROLE_QUEUE, ROLE_EVENT, ROLE_BLOCKING};
    uint64_t values[] = {(uintptr_t)twin, (uintptr_t)&ours, CL_FALSE};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        swap_role(call, roles[i], &values[i]);
    hook_proceed(call);
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        swap_role(call, roles[i], &values[i]);
    call->command->event = call->status == CL_SUCCESS ? ours : NULL;
}

static void name_event(struct call *call, void *type)
{
    struct event *event =
        objects_find(OBJECT_EVENT, *(cl_event *)call_role_pointer(call, ROLE_EVENT));
    if (event)
        event->stands_for = *(cl_command_type *)type;
}

/* The program gets the barrier's event, which belongs to its own queue and has no times. */
static void rejoin(struct call *call, const struct queue *queue, cl_event *barrier)
{
    cl_event *ours = &call->command->event, *programs = call_role_pointer(call, ROLE_EVENT);
    cl_int status =
        DRIVER(queue->loader, clEnqueueBarrierWithWaitList)(queue->object.handle, 1, ours, barrier);
    if (status != CL_SUCCESS) {
        DRIVER(queue->loader, clReleaseEvent)(*ours);
        *ours = NULL;
        call_set_status(call, status);
    } else if (programs) {
        *programs = *barrier;
        *(cl_command_type *)hook_defer(call, name_event, sizeof(cl_command_type)) =
            (cl_command_type)query_number(ABOUT(queue->loader, clGetEventInfo, *ours),
                                          CL_EVENT_COMMAND_TYPE, sizeof(cl_command_type));
    }
}

/* Another thread's command must not come between the two barriers, where it would run beside this
 * one. So a blocking call waits only afterwards, and one that a failed event could refuse stays. */
bool detour_take(struct call *call)
{
    struct queue *queue = call->command->queue;
    enum api_class class = api_functions[call->id].class;
    bool blocks = call_role(call, ROLE_BLOCKING);
    if (!queue->quirks.flushes_across_queues || !queue->in_order ||
        (blocks && call_wait_count(call)) || (class != CLASS_LAUNCH && class != CLASS_TRANSFER))
        return false;
    mutex_lock(&queue->detour.lock);
    cl_command_queue twin = queue->detour.passing ? NULL : twin_of(queue, call->thread);
    bool is_taken = twin && branch(queue, twin);
    if (is_taken)
        proceed_on(call, twin);
    cl_event barrier = NULL;
    if (call->command->event)
        rejoin(call, queue, &barrier);
    mutex_unlock(&queue->detour.lock);
    /* Not clFinish, which would also wait for what other threads have enqueued since. */
    if (barrier && blocks) {
        DRIVER(queue->loader, clWaitForEvents)(1, &barrier);
        call->end = clock_ticks();
    }
    if (barrier && !call_role(call, ROLE_EVENT))
        DRIVER(queue->loader, clReleaseEvent)(barrier);
    return is_taken;
}
