#include "state/queues.h"

#include "os/locks.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/query.h"

#include <stdlib.h>

static struct table queues;
static struct table of_command_buffer; /* where each runs unless the enqueue says otherwise */

struct queue *queues_find(cl_command_queue handle)
{
    return table_find(&queues, (uintptr_t)handle);
}

struct queue *queues_adopt(struct loader *loader, cl_command_queue handle)
{
    struct query query = ABOUT(loader, clGetCommandQueueInfo, handle);
    struct device *device = devices_get(loader, query_handle(query, CL_QUEUE_DEVICE));
    uint64_t flags = query_number(query, CL_QUEUE_PROPERTIES, sizeof(cl_bitfield));

    lock_take(LOCK_OBJECTS);
    struct queue *queue = queues_find(handle);
    if (!queue && (queue = calloc(1, sizeof *queue)))
        backlog_init(&queue->backlog);
    if (queue) {
        queue->device = device;
        queue->references = 1;
        queue->hides_profiling = queue->profiling_paused = false;
        queue->backlog.loader = loader;
        queue->backlog.in_order = !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        queue->backlog.has_callbacks = device && device->version >= CL_MAKE_VERSION(1, 1, 0);
        queue->backlog.locks_in_callbacks = device && device->quirks.locks_in_callbacks;
        queue->backlog.waits_on_others = queue->backlog.has_barriers = false;
        table_put(&queues, (uintptr_t)handle, queue);
    }
    lock_drop(LOCK_OBJECTS);
    return queue;
}

static struct queue *get(struct loader *loader, cl_command_queue handle)
{
    struct queue *queue = queues_find(handle);
    return LIKELY(queue) || !handle ? queue : queues_adopt(loader, handle);
}

struct queue *queues_of_command(const struct call *call)
{
    if (LIKELY(call_has(call->id, ROLE_QUEUE)))
        return get(call_loader(call), call_role_pointer(call, ROLE_QUEUE));
    const cl_command_queue *list = call_role_pointer(call, ROLE_QUEUES);
    if (list && call->args[call_roles[call->id][ROLE_QUEUES] - 1])
        return get(call_loader(call), list[0]);
    return call->id == CALL_clEnqueueCommandBufferKHR
               ? table_find(&of_command_buffer,
                            ARG(call, clEnqueueCommandBufferKHR, command_buffer))
               : NULL;
}

struct queue *queues_of_event(struct loader *loader, cl_event event)
{
    if (!event)
        return NULL;
    return queues_find(query_handle(ABOUT(loader, clGetEventInfo, event), CL_EVENT_COMMAND_QUEUE));
}

static bool wants(enum call_id id)
{
    return api_functions[id].class == CLASS_QUEUE && api_functions[id].action == ACTION_CREATE;
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (!call->result)
        return;
    if (!call_has(call->id, ROLE_QUEUES)) {
        call->queue = queues_adopt(call_loader(call), call_as_pointer(call->result));
        return;
    }
    struct queue *queue = queues_of_command(call);
    lock_take(LOCK_OBJECTS);
    if (queue)
        table_put(&of_command_buffer, call->result, queue);
    lock_drop(LOCK_OBJECTS);
}

HOOK(HOOK_QUEUES, .wants = wants, .around = around, .enter_child = backlog_forget_all);
