#include "state/queues.h"

#include "record/hook.h"

#include <stdlib.h>

THREAD_LOCAL struct recent_object queues_recent;

struct command_buffer {
    struct object object;
    struct queue *queue; /* where it runs unless the enqueue says otherwise */
};

static void clear_queue(void *entry)
{
    struct queue *queue = entry;
    objects_drop(queue->device);
    free(queue->properties);
    queue->loader->users--;
}

static struct queue *adopt(struct loader *loader, cl_command_queue handle)
{
    struct queue *queue = objects_new(OBJECT_QUEUE, sizeof *queue, clear_queue);
    if (!queue)
        return NULL;
    struct query query = ABOUT(loader, clGetCommandQueueInfo, handle);
    queue->loader = loader;
    loader->users++;
    cl_bitfield flags = query_number(query, CL_QUEUE_PROPERTIES, sizeof flags);
    queue->in_order = !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    queue->device = objects_use(devices_get(loader, query_handle(query, CL_QUEUE_DEVICE)));
    if (queue->device) {
        queue->quirks = queue->device->quirks;
        queue->detour.is_needed =
            queue->quirks.profiling_waits && !(flags & CL_QUEUE_PROFILING_ENABLE);
        queue->has_callbacks = queue->device->version >= CL_MAKE_VERSION(1, 1, 0);
    }
    objects_add(&queue->object, handle);
    return queue;
}

static struct queue *get(struct loader *loader, cl_command_queue handle)
{
    struct queue *queue = queues_find(handle);
    return LIKELY(queue) || !handle ? queue : adopt(loader, handle);
}

struct queue *queues_of_command_buffer(const void *handle)
{
    const struct command_buffer *buffer = objects_find(OBJECT_COMMAND_BUFFER, handle);
    return buffer ? buffer->queue : NULL;
}

struct queue *queues_of_command(const struct call *call)
{
    if (LIKELY(call_has(call->id, ROLE_QUEUE)))
        return get(call_loader(call), call_role_pointer(call, ROLE_QUEUE));
    const cl_command_queue *list = call_role_pointer(call, ROLE_QUEUES);
    if (list && call->args[call_roles[call->id][ROLE_QUEUES] - 1])
        return get(call_loader(call), list[0]);
    return call->id == CALL_clEnqueueCommandBufferKHR
               ? queues_of_command_buffer(POINTER(call, clEnqueueCommandBufferKHR, command_buffer))
               : NULL;
}

static void clear_command_buffer(void *entry)
{
    objects_drop(((struct command_buffer *)entry)->queue);
}

static bool wants(enum call_id id)
{
    return api_functions[id].class == CLASS_QUEUE && api_functions[id].action == ACTION_CREATE;
}

static void around(struct call *call)
{
    hook_proceed(call);
    struct command_buffer *buffer;
    if (call->result && !call_has(call->id, ROLE_QUEUES)) {
        adopt(call_loader(call), call_as_pointer(call->result));
    } else if (call->result && (buffer = objects_new(OBJECT_COMMAND_BUFFER, sizeof *buffer,
                                                     clear_command_buffer))) {
        buffer->queue = objects_use(queues_of_command(call));
        objects_add(&buffer->object, call_as_pointer(call->result));
    }
}

HOOK(queues, .stage = STAGE_INNERMOST, .is_slow = true, .wants = wants, .around = around);
