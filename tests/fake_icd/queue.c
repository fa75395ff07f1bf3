#include "schedule.h"

static _Atomic cl_command_queue released; /* under reuses_queues */

static cl_command_queue new_queue(cl_context context, cl_device_id device, cl_bitfield flags,
                                  const cl_properties *properties, cl_int *status)
{
    REQUIRE_CREATE(context_device_index(context, device) >= 0, CL_INVALID_DEVICE);
    REQUIRE_CREATE(flags <= 0xf, CL_INVALID_VALUE);
    REQUIRE_CREATE(!(flags & CL_QUEUE_PROFILING_ENABLE && device->model->no_profiling),
                   CL_INVALID_QUEUE_PROPERTIES);
    for (const cl_properties *pair = properties; pair && *pair; pair += 2)
        REQUIRE_CREATE(properties_find(pair + 2, *pair, CL_ULONG_MAX) == CL_ULONG_MAX,
                       CL_INVALID_VALUE);
    cl_command_queue queue = atomic_exchange(&released, NULL);
    queue = queue ? queue : object_new(QUEUE, sizeof *queue, context);
    queue->device = device;
    queue->flags = (cl_uint)flags;
    if (properties)
        queue->properties = object_copy(queue, properties, properties_size(properties));
    return CREATED(queue);
}

CORE(100, cl_command_queue, clCreateCommandQueue, cl_context context, cl_device_id device,
     cl_command_queue_properties flags, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    return new_queue(context, device, flags, NULL, status);
}

#define CREATE_WITH_PROPERTIES(how, where, call)                                               \
    how(where, cl_command_queue, call, cl_context context, cl_device_id device,                \
        const cl_properties *properties, cl_int *status)                                       \
    {                                                                                          \
        ENTER_CREATE(context, CONTEXT);                                                        \
        return new_queue(context, device, properties_find(properties, CL_QUEUE_PROPERTIES, 0), \
                         properties, status);                                                  \
    }

CREATE_WITH_PROPERTIES(CORE, 200, clCreateCommandQueueWithProperties)
CREATE_WITH_PROPERTIES(EXTENSION, cl_khr_create_command_queue,
                       clCreateCommandQueueWithPropertiesKHR)

CORE(100, cl_int, clRetainCommandQueue, cl_command_queue queue)
{
    ENTER(queue, QUEUE);
    return object_retain(queue);
}

CORE(100, cl_int, clReleaseCommandQueue, cl_command_queue queue)
{
    ENTER(queue, QUEUE);
    schedule_flush(queue);
    if (!queue->device->model->reuses_queues)
        return object_release(queue);
    released = queue;
    return CL_SUCCESS;
}

CORE(100, cl_int, clGetCommandQueueInfo, cl_command_queue queue, cl_command_queue_info name,
     QUERY_PARAMETERS)
{
    ENTER(queue, QUEUE);
    switch (name) {
    case CL_QUEUE_CONTEXT:
        return ANSWER(cl_context, queue->object.parent);
    case CL_QUEUE_DEVICE:
        return ANSWER(cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT:
        return ANSWER(cl_uint, queue->object.references);
    case CL_QUEUE_PROPERTIES:
        return ANSWER(cl_command_queue_properties, queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        REQUIRE(identity_version(&queue->object.platform->identity) >= 300, CL_INVALID_VALUE);
        return answer_bytes(QUERY, queue->properties, properties_size(queue->properties));
    default:
        return CL_INVALID_VALUE;
    }
}

CORE(100, cl_int, clSetCommandQueueProperty, cl_command_queue queue,
     cl_command_queue_properties flags, cl_bool enable, cl_command_queue_properties *old)
{
    ENTER(queue, QUEUE);
    if (old)
        *old = queue->flags;
    queue->flags = (cl_uint)(enable ? queue->flags | flags : queue->flags & ~flags);
    return CL_SUCCESS;
}

CORE(100, cl_int, clFlush, cl_command_queue queue)
{
    ENTER(queue, QUEUE);
    schedule_flush(queue);
    return CL_SUCCESS;
}

CORE(100, cl_int, clFinish, cl_command_queue queue)
{
    ENTER(queue, QUEUE);
    schedule_finish(queue);
    return queue->fault;
}

CORE(100, cl_int, clEnqueueMarker, cl_command_queue queue, cl_event *event)
{
    ENTER(queue, QUEUE);
    REQUIRE(event, CL_INVALID_VALUE);
    return schedule_enqueue(queue, &(struct command){.type = CL_COMMAND_MARKER, .event = event});
}

CORE(100, cl_int, clEnqueueBarrier, cl_command_queue queue)
{
    ENTER(queue, QUEUE);
    return schedule_enqueue(queue, &(struct command){.type = CL_COMMAND_BARRIER});
}

CORE(100, cl_int, clEnqueueWaitForEvents, cl_command_queue queue, cl_uint wait_count,
     const cl_event *waits)
{
    cl_event *event = NULL;
    ENTER(queue, QUEUE);
    return ENQUEUE(CL_COMMAND_BARRIER);
}

CORE(120, cl_int, clEnqueueMarkerWithWaitList, cl_command_queue queue, EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    return ENQUEUE(CL_COMMAND_MARKER);
}

CORE(120, cl_int, clEnqueueBarrierWithWaitList, cl_command_queue queue, EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    return ENQUEUE(CL_COMMAND_BARRIER);
}
