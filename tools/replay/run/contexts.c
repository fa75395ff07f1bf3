#include "replay/run/contexts.h"

struct contexts {
    GHashTable *by_handle; /* the recorded devices */
    GPtrArray *devices;    /* of each context, in order of creation; NULL if it had no queue */
    guint created;
};

static bool creates(const struct ocltrace_function *function, const char *group)
{
    return function->action == ACTION_CREATE && g_str_equal(function->result.group, group);
}

static bool is_skimmed(const struct ocltrace_function *function, void *context)
{
    (void)context;
    return creates(function, "context") || creates(function, "queue");
}

static const struct device *device_of(const struct contexts *contexts, uint64_t handle)
{
    const struct device *device = g_hash_table_lookup(contexts->by_handle, &handle);
    return device ? device->root : NULL;
}

static void skim(struct contexts *contexts, GHashTable *indexes, const struct ocltrace_call *call)
{
    if (creates(call->function, "context")) {
        g_ptr_array_add(contexts->devices, NULL);
        g_hash_table_replace(indexes, g_memdup2(&call->result.number, sizeof(uint64_t)),
                             GUINT_TO_POINTER(contexts->devices->len));
        return;
    }
    guint place = GPOINTER_TO_UINT(
        g_hash_table_lookup(indexes, &ocltrace_arg_by_name(call, "context")->number));
    if (place && !contexts->devices->pdata[place - 1])
        contexts->devices->pdata[place - 1] =
            (void *)device_of(contexts, ocltrace_arg_by_name(call, "device")->number);
}

void contexts_open(struct recording *self, struct ocltrace_facts *facts)
{
    struct contexts *contexts = self->contexts =
        POOL_NEW(self->pool, contexts, pool_table(self->pool, number_hash, g_int64_equal),
                 .devices = pool_list(self->pool));
    EACH_PTR(struct device, device, self->catalog->devices)
        g_hash_table_replace(contexts->by_handle, &device->handle, device);
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
    struct ocltrace_events *events = ocltrace_events_open(facts, is_skimmed, NULL);
    for (const struct ocltrace_event *event; (event = ocltrace_next(events));)
        if (event->kind == OCLTRACE_CALL && !event->call.failed)
            skim(contexts, indexes, &event->call);
    ocltrace_events_close(events);
}

void contexts_create(struct recording *self, const struct ocltrace_call *call)
{
    struct contexts *contexts = self->contexts;
    const struct device *device = contexts->created < contexts->devices->len
                                      ? contexts->devices->pdata[contexts->created++]
                                      : NULL;
    if (!device)
        device = device_of(contexts, ocltrace_arg_by_name(call, "devices")->number);
    if (!device && self->catalog->devices->len)
        device = self->catalog->devices->pdata[0];
    if (device)
        recording_add(self, OBJECT_CONTEXT, NULL, call->result.number)->device = device;
    else
        compose_refuse(self->steps, "the trace does not describe the device of a context");
}

static cl_command_queue_properties properties_of(const struct ocltrace_call *call)
{
    const struct ocltrace_value *list = ocltrace_arg_by_name(call, "properties");
    for (size_t i = 0; i + 1 < list->count; i += 2)
        if (list->numbers[i] == CL_QUEUE_PROPERTIES)
            return list->numbers[i + 1];
    return list->count ? 0 : list->number;
}

static void make_queue(struct recording *self, struct resource *queue, struct resource *context,
                       cl_command_queue_properties properties)
{
    compose_queue(self->steps, queue, context, properties);
    g_hash_table_insert(self->queues, &queue->serial, queue);
}

/* Hints such as a priority are left out, since another driver would refuse them. */
void contexts_create_queue(struct recording *self, const struct ocltrace_call *call)
{
    cl_command_queue_properties properties = properties_of(call);
    struct resource *context =
        recording_need(self, OBJECT_CONTEXT, ocltrace_arg_by_name(call, "context")->number, call);
    if (properties & CL_QUEUE_ON_DEVICE)
        compose_refuse(self->steps, "it has a queue on the device (CL_QUEUE_ON_DEVICE)");
    if (!context)
        return;
    steps_account(self->steps)->merges_devices |=
        device_of(self->contexts, ocltrace_arg_by_name(call, "device")->number) != context->device;
    make_queue(self, recording_add(self, OBJECT_QUEUE, context, call->result.number), context,
               properties & (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE));
}

/* It has no parent, or its context would never end. */
struct resource *contexts_own_queue(struct recording *self, struct resource *context)
{
    if (!context->state)
        make_queue(self, context->state = compose_resource(self->steps, OBJECT_QUEUE, NULL),
                   context, 0);
    return context->state;
}

void contexts_ending(struct recording *self, struct resource *resource)
{
    if (resource->type == OBJECT_CONTEXT)
        compose_drop(self->steps, g_steal_pointer(&resource->state));
    else if (resource_is_shared(resource))
        recording_finish(self, resource->context);
    else if (g_hash_table_remove(self->queues, &resource->serial))
        compose_finish(self->steps, resource);
}
