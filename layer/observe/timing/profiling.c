/* Turns profiling on for every host queue, and hides that from a program that did not ask. */
#include "observe/timing/timing.h"
#include "record/config.h"
#include "record/encoder.h"
#include "record/hook.h"
#include "state/events.h"
#include "state/query.h"
#include <stdlib.h>

enum { PROFILING = CL_QUEUE_PROFILING_ENABLE, MOST_PROPERTIES = 32, INCOMPATIBLE_QUEUE = -1140 };

static atomic_bool any_hidden;

static bool needs_forcing(const struct call *call, cl_command_queue_properties flags)
{
    const struct device *device = devices_find(POINTER(call, clCreateCommandQueue, device));
    if (device && (device->quirks.has_no_clock ||
                   (device->quirks.profiling_waits && config.settings.timing != TIMING_ALL)))
        return false;
    return !(flags & (PROFILING | CL_QUEUE_ON_DEVICE));
}

/* Returns the queue if it was made with `forced` in place of the program's properties. */
static struct queue *create_with(struct call *call, uint64_t forced)
{
    uint64_t *properties = &ARG(call, clCreateCommandQueue, properties), own = *properties;
    *properties = forced;
    hook_proceed(call);
    *properties = own;
    if (!call->result) {
        /* A driver without profiling must still work, and any error must be the program's own. */
        hook_proceed(call);
        return NULL;
    }
    struct queue *queue = queues_find(call_as_pointer(call->result));
    if (queue)
        any_hidden = queue->hides_profiling = true;
    return queue;
}

static void create_from_flags(struct call *call)
{
    uint64_t flags = ARG(call, clCreateCommandQueue, properties);
    if (needs_forcing(call, flags))
        create_with(call, flags | PROFILING);
    else
        hook_proceed(call);
}

static void create_from_list(struct call *call)
{
    const cl_queue_properties *own = POINTER(call, clCreateCommandQueueWithProperties, properties);
    size_t count = own ? encoder_count_properties(own, sizeof *own, false) : 0;
    cl_queue_properties forced[MOST_PROPERTIES + 2] = {0};
    if (own && count <= MOST_PROPERTIES)
        memcpy(forced, own, count * sizeof *own);

    size_t at = 0;
    while (at + 1 < MOST_PROPERTIES && forced[at] && forced[at] != CL_QUEUE_PROPERTIES)
        at += 2;
    if (count > MOST_PROPERTIES || !needs_forcing(call, forced[at + 1])) {
        hook_proceed(call);
        return;
    }
    forced[at] = CL_QUEUE_PROPERTIES;
    forced[at + 1] |= PROFILING;
    struct queue *queue = create_with(call, (uintptr_t)forced);
    if (queue && (queue->properties = calloc(count + 1, sizeof *own))) {
        queue->property_count = count;
        for (size_t i = 0; i < count; i++)
            queue->properties[i] = own[i];
    }
}

static bool hides(const struct queue *queue)
{
    return queue && queue->hides_profiling;
}

/* Drivers differ in what they give back, for an empty list above all. So the question goes to a
 * twin that is made from the program's own list, and that never gets a command. */
static void read_back_list(struct call *call, const struct queue *queue)
{
    struct loader *loader = call_loader(call);
    uint64_t *handle = &ARG(call, clGetCommandQueueInfo, queue), own = *handle;
    struct query query = ABOUT(loader, clGetCommandQueueInfo, call_as_pointer(own));
    size_t size;
    if (query_into(query, CL_QUEUE_PROPERTIES_ARRAY, 0, NULL, &size) != CL_SUCCESS) {
        hook_proceed(call); /* a driver from before OpenCL 3.0 */
        return;
    }
    cl_command_queue twin = DRIVER(loader, clCreateCommandQueueWithProperties)(
        query_handle(query, CL_QUEUE_CONTEXT), query_handle(query, CL_QUEUE_DEVICE),
        queue->property_count ? queue->properties : NULL, NULL);
    if (!twin) {
        call_fill(call, queue->properties, queue->property_count * sizeof queue->properties[0]);
        return;
    }
    *handle = (uintptr_t)twin;
    hook_proceed(call);
    *handle = own;
    DRIVER(loader, clReleaseCommandQueue)(twin);
}

static void query_queue(struct call *call)
{
    const struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    uint64_t name = call_role(call, ROLE_QUERY);
    if (hides(queue) && name == CL_QUEUE_PROPERTIES_ARRAY && queue->properties) {
        read_back_list(call, queue);
        return;
    }
    hook_proceed(call);
    uint8_t *flags = call_role_pointer(call, ROLE_ANSWER);
    if (hides(queue) && name == CL_QUEUE_PROPERTIES && call->status == CL_SUCCESS && flags)
        flags[0] &= (uint8_t)~PROFILING;
}

static void query_times(struct call *call)
{
    cl_event event = POINTER(call, clGetEventProfilingInfo, event);
    const struct queue *queue = any_hidden ? events_queue(call_loader(call), event) : NULL;
    if (hides(queue) && !queue->quirks.profiling_waits) {
        call_set_status(call, CL_PROFILING_INFO_NOT_AVAILABLE);
        return;
    }
    hook_proceed(call);
    void *stamp = call_role_pointer(call, ROLE_ANSWER);
    if (hides(queue) && call->status == CL_SUCCESS && stamp)
        memset(stamp, 0, sizeof(cl_ulong));
}

/* Some drivers refuse a queue whose properties are not those that the buffer was recorded with, and
 * forcing has made them the same. So the driver first sees one where they differ, with a wait list
 * that is sure to be refused if the queue is not. */
static void replay_commands(struct call *call)
{
    uint64_t own[API_MAX_ARGS];
    const cl_command_queue *given = call_role_pointer(call, ROLE_QUEUES);
    const struct queue *queue =
        given && ARG(call, clEnqueueCommandBufferKHR, num_queues) == 1 ? queues_find(*given) : NULL;
    const struct queue *recorded =
        queues_of_command_buffer(POINTER(call, clEnqueueCommandBufferKHR, command_buffer));
    if (queue && recorded && hides(queue) != hides(recorded)) {
        struct query query = ABOUT(queue->loader, clGetCommandQueueInfo, *given);
        cl_command_queue plain = DRIVER(queue->loader, clCreateCommandQueue)(
            query_handle(query, CL_QUEUE_CONTEXT), query_handle(query, CL_QUEUE_DEVICE),
            query_number(query, CL_QUEUE_PROPERTIES, sizeof(cl_bitfield)) & ~(cl_bitfield)PROFILING,
            NULL);
        memcpy(own, call->args, sizeof own);
        ARG(call, clEnqueueCommandBufferKHR, queues) = (uintptr_t)&plain;
        ARG(call, clEnqueueCommandBufferKHR, num_events) = 1;
        ARG(call, clEnqueueCommandBufferKHR, wait_list) = 0;
        if (plain) {
            hook_proceed(call);
            DRIVER(queue->loader, clReleaseCommandQueue)(plain);
        }
        memcpy(call->args, own, sizeof own);
    }
    if (call->status != INCOMPATIBLE_QUEUE)
        hook_proceed(call);
}

/* OpenCL 1.0 can switch profiling on a live queue. It stays on, and we track the program's wish. */
static void switch_property(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    uint64_t *flags = &ARG(call, clSetCommandQueueProperty, properties), own = *flags;
    bool enables = ARG(call, clSetCommandQueueProperty, enable);
    if (queue && !enables)
        *flags &= ~(uint64_t)PROFILING;
    hook_proceed(call);
    *flags = own;
    if (!queue || call->status != CL_SUCCESS)
        return;
    cl_command_queue_properties *old = POINTER(call, clSetCommandQueueProperty, old_properties);
    if (old && hides(queue))
        *old &= ~(cl_command_queue_properties)PROFILING;
    if (own & PROFILING) {
        queue->hides_profiling = !enables;
        queue->profiling_paused = queue->profiling_paused && !enables;
        any_hidden = true;
    }
    if (own & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        queue->in_order = !enables;
}

static void (*const handlers[CALL_COUNT])(struct call *) = {
    [CALL_clCreateCommandQueue] = create_from_flags,
    [CALL_clCreateCommandQueueWithProperties] = create_from_list,
    [CALL_clCreateCommandQueueWithPropertiesKHR] = create_from_list,
    [CALL_clGetCommandQueueInfo] = query_queue,
    [CALL_clGetEventProfilingInfo] = query_times,
    [CALL_clEnqueueCommandBufferKHR] = replay_commands,
    [CALL_clSetCommandQueueProperty] = switch_property,
};

static bool wants(enum call_id id)
{
    return timing_is_on() && handlers[id];
}

static void around(struct call *call)
{
    handlers[call->id](call);
}

static const cl_uint queries[] = {CL_QUEUE_PROPERTIES,           CL_QUEUE_PROPERTIES_ARRAY,
                                  CL_PROFILING_COMMAND_QUEUED,   CL_PROFILING_COMMAND_SUBMIT,
                                  CL_PROFILING_COMMAND_START,    CL_PROFILING_COMMAND_END,
                                  CL_PROFILING_COMMAND_COMPLETE, 0};

HOOK(profiling, .stage = STAGE_DRIVER, .wants = wants, .queries = queries, .around = around);
