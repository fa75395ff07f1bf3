#include "replay/run/enqueued.h"

#include "replay/run/commands.h"
#include "replay/run/kernels.h"
#include "replay/run/memories.h"
#include "replay/run/operands.h"
#include "replay/run/transfers.h"

/* Returns NULL after refusing. */
static struct step *translate(struct recording *self, const struct ocltrace_call *call,
                              enum call_id id, int *host)
{
    struct step *step = operands_translate(self, call, id, host);
    if (!step)
        return NULL;
    memories_describe(step);
    if (api_functions[id].action != ACTION_LAUNCH || kernels_describe(self, call, step))
        return step;
    compose_discard(self->steps, step);
    return NULL;
}

/* An event that is not known is that of a call which left no step, such as a failed one. */
static GPtrArray *waits_of(struct recording *self, const struct ocltrace_call *call)
{
    const struct ocltrace_value *list = ocltrace_arg_by_role(call, ROLE_WAIT_LIST);
    GPtrArray *waits = g_ptr_array_new();
    for (size_t i = 0; i < list->count; i++) {
        struct resource *event = recording_find(self, OBJECT_EVENT, list->numbers[i]);
        if (event)
            g_ptr_array_add(waits, compose_use(event));
    }
    return waits;
}

static void add_event(struct recording *self, const struct ocltrace_call *call, struct step *step,
                      struct resource *queue)
{
    uint64_t handle = ocltrace_arg_by_role(call, ROLE_EVENT)->number;
    if (handle && api_find_role(step->id, ROLE_EVENT) >= 0)
        compose_event(step, recording_add(self, OBJECT_EVENT, queue, handle));
}

void enqueued_take(struct recording *self, const struct ocltrace_call *call, enum call_id id)
{
    struct resource *queue =
        recording_need(self, OBJECT_QUEUE, ocltrace_arg_by_role(call, ROLE_QUEUE)->number, call);
    int host;
    struct step *step = queue ? translate(self, call, id, &host) : NULL;
    if (!step)
        return;
    step->context = queue->context;
    if (host == 0) { /* a copy within the program's own memory */
        compose_discard(self->steps, step);
        transfers_cancel(self, data_transfer(call));
        enqueued_take(self, call, CALL_clEnqueueMarkerWithWaitList);
        return;
    }
    enum api_action action = api_functions[id].action;
    bool has_host_side = host > 0 || action == ACTION_MAP || action == ACTION_UNMAP;
    if (has_host_side && !transfers_describe(self, call, step, host)) {
        compose_discard(self->steps, step);
        return;
    }
    GPtrArray *waits = waits_of(self, call);
    add_event(self, call, step, queue);
    commands_submit(self, (struct command){step, compose_use(queue), waits,
                                           has_host_side ? data_transfer(call) : 0});
}

void enqueued_create_buffer(struct recording *self, const struct ocltrace_call *call)
{
    struct resource *queue =
        recording_need(self, OBJECT_QUEUE, ocltrace_arg_by_role(call, ROLE_QUEUES)->number, call);
    if (!queue)
        return;
    struct resource *buffer =
        recording_add(self, OBJECT_COMMAND_BUFFER, queue, call->result.number);
    buffer->state = g_ptr_array_new_with_free_func((GDestroyNotify)step_unref);
    buffer->free_state = (GDestroyNotify)g_ptr_array_unref;
}

static struct resource *buffer_of(struct recording *self, const struct ocltrace_call *call)
{
    return recording_need(self, OBJECT_COMMAND_BUFFER,
                          ocltrace_arg_by_name(call, "command_buffer")->number, call);
}

void enqueued_record(struct recording *self, const struct ocltrace_call *call, enum call_id id)
{
    struct resource *buffer = buffer_of(self, call);
    int host;
    struct step *step = buffer ? translate(self, call, id, &host) : NULL;
    if (!step)
        return;
    g_ptr_array_add(buffer->state, step);
    if (host >= 0)
        compose_refuse(self->steps, "a command buffer uses the program's own memory (%s)",
                       call->function->name);
}

/* Commands can only wait for those that were recorded before them, so a chain keeps every order. */
void enqueued_unroll(struct recording *self, const struct ocltrace_call *call)
{
    const struct resource *buffer = buffer_of(self, call);
    uint64_t given = ocltrace_arg_by_role(call, ROLE_QUEUES)->number;
    struct resource *queue = !buffer ? NULL
                             : given ? recording_need(self, OBJECT_QUEUE, given, call)
                                     : buffer->parent;
    if (!queue)
        return;
    GPtrArray *waits = waits_of(self, call);
    const GPtrArray *recorded = buffer->state;
    EACH_PTR(const struct step, model, recorded) {
        struct step *step = compose_copy(model);
        struct resource *link = compose_resource(self->steps, OBJECT_EVENT, queue);
        compose_event(step, link);
        commands_submit(self, (struct command){step, compose_use(queue), waits, 0});
        waits = g_ptr_array_new();
        g_ptr_array_add(waits, link);
    }
    struct step *end = compose_call(CALL_clEnqueueMarkerWithWaitList, queue->context);
    add_event(self, call, end, queue);
    commands_submit(self, (struct command){end, compose_use(queue), waits, 0});
}

void enqueued_ending(struct recording *self, struct resource *resource)
{
    GPtrArray *recorded = resource->type == OBJECT_COMMAND_BUFFER ? resource->state : NULL;
    while (recorded && recorded->len)
        compose_discard(self->steps, g_ptr_array_steal_index(recorded, recorded->len - 1));
}
