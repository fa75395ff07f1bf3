/* What each kind of call does to the objects. */
#include "model/object_table.h"

#include "common/format/format.h"

static void set_kernel(struct objects *objects, struct object *object, uint64_t id)
{
    object->id = id;
    object->label = ocltrace_text(ocltrace_note_by_id(objects->facts, "kernel", id), "name");
}

static void create(struct objects *objects, const struct ocltrace_event *event,
                   enum object_type type, uint64_t handle, uint64_t kernel)
{
    const struct ocltrace_call *call = &event->call;
    /* A callback can use an object before the call that creates it returns. */
    struct object_entry *entry = g_hash_table_lookup(objects->by_handle, &handle);
    if (!entry || !entry->is_provisional || !entry->object.references ||
        entry->object.type != type || entry->object.created_ns <= call->start_ns)
        entry = object_table_add(objects, type, handle);
    entry->is_provisional = false;

    struct object *object = &entry->object;
    object->creator = call->function;
    object->created_ns = call->end_ns;
    object->is_from_failure = call->failed;
    object->stack = call->stack;
    if (type != OBJECT_EVENT)
        object->size = ocltrace_arg_by_role(call, ROLE_BYTES)->number;
    if (type == OBJECT_KERNEL)
        set_kernel(objects, object, kernel);
    if (type == OBJECT_PROGRAM)
        object->id = call->program;
    if (type == OBJECT_QUEUE) {
        uint64_t device = ocltrace_arg_by_name(call, "device")->number;
        object->id = device ? objects_get(objects, OBJECT_DEVICE, device)->id : 0;
    }
    if (objects->observer.created)
        objects->observer.created(object, call, objects->observer.context);
}

static uint64_t next_kernel(const struct ocltrace_call *call, size_t *extra)
{
    while (*extra < call->extra_count)
        if (call->extras[(*extra)++].tag == EXTRA_KERNEL)
            return call->extras[*extra - 1].value;
    return 0;
}

static void take_outputs(struct objects *objects, const struct ocltrace_event *event,
                         const struct ocltrace_value *value, enum object_type type)
{
    size_t extra = 0;
    for (size_t i = 0; i < value->count; i++) {
        if (event->call.function->action == ACTION_LIST)
            objects_get(objects, type, value->numbers[i]);
        else if (value->numbers[i])
            create(objects, event, type, value->numbers[i], next_kernel(&event->call, &extra));
    }
}

/* Retaining and releasing a platform or a root device does nothing. */
static bool is_counted(const struct objects *objects, const struct object *object)
{
    if (object->type != OBJECT_DEVICE || object->creator)
        return object->type != OBJECT_PLATFORM;
    return ocltrace_number(ocltrace_note_by_id(objects->facts, "device", object->id), "parent") !=
           0;
}

/* The driver may keep a released object for another's sake, and a query can hand it back. */
static void retain(struct objects *objects, struct object *object)
{
    struct object_entry *entry = (struct object_entry *)object;
    if (object && is_counted(objects, object) && object->references++ == 0) {
        g_queue_unlink(&objects->released, &entry->link);
        g_queue_push_tail_link(&objects->live, &entry->link);
    }
}

static void release(struct objects *objects, struct object *object,
                    const struct ocltrace_call *call)
{
    if (!object || !object->references || !is_counted(objects, object))
        return;
    if (--object->references == 0)
        object_table_retire(objects, (struct object_entry *)object, call);
}

static void free_address(struct objects *objects, uint64_t address,
                         const struct ocltrace_call *call)
{
    struct object *object = g_tree_lookup(objects->allocations, &address);
    if (object) {
        release(objects, object, call);
        g_array_append_val(objects->freed, address);
    }
}

static void free_addresses(struct objects *objects, const struct ocltrace_call *call)
{
    for (unsigned i = 0; i < call->function->param_count; i++) {
        if (call->function->params[i].style != STYLE_ADDRESS)
            continue;
        free_address(objects, call->args[i].number, call);
        for (size_t element = 1; element < call->args[i].count; element++)
            free_address(objects, call->args[i].numbers[element], call);
    }
}

static bool returns_objects(const struct ocltrace_param *param)
{
    return param->out && param->style == STYLE_OBJECT && param->wire == WIRE_HANDLES;
}

bool objects_wants(const struct ocltrace_function *function)
{
    for (unsigned i = 0; i < function->param_count; i++)
        if (returns_objects(&function->params[i]))
            return true;
    return function->action == ACTION_CREATE || function->action == ACTION_RETAIN ||
           function->action == ACTION_RELEASE || function->action == ACTION_FREE ||
           function->result.style == STYLE_OBJECT;
}

static const struct object_plan *plan_for(struct objects *objects,
                                          const struct ocltrace_function *function)
{
    struct object_plan **plan = &objects->plans[function->kind];
    if (*plan)
        return *plan;
    *plan = g_new0(struct object_plan, 1);
    (*plan)->result_type = objects_type_of(function->result.group);
    for (unsigned i = 0; i < function->param_count; i++) {
        (*plan)->types[i] = objects_type_of(function->params[i].group);
        (*plan)->outputs |= (uint32_t)returns_objects(&function->params[i]) << i;
    }
    return *plan;
}

void objects_update(struct objects *objects, const struct ocltrace_event *event)
{
    if (event->kind != OCLTRACE_CALL)
        return;
    const struct ocltrace_call *call = &event->call;
    const struct ocltrace_function *function = call->function;
    const struct object_plan *plan = plan_for(objects, function);
    objects->now_ns = call->end_ns;
    object_table_tidy(objects);

    /* A link that fails still returns a program, which holds the log. */
    if (call->result.number && plan->result_type != OBJECT_OTHER)
        create(objects, event, plan->result_type, call->result.number, call->kernel);
    if (call->failed)
        return;
    for (uint32_t outputs = plan->outputs; outputs; outputs &= outputs - 1) {
        int i = __builtin_ctz(outputs);
        take_outputs(objects, event, &call->args[i], plan->types[i]);
    }
    uint64_t first = ocltrace_arg(call, 0)->number;
    if (function->action == ACTION_RETAIN)
        retain(objects, objects_get(objects, plan->types[0], first));
    else if (function->action == ACTION_RELEASE)
        release(objects, objects_get(objects, plan->types[0], first), call);
    else if (function->action == ACTION_FREE)
        free_addresses(objects, call);
    else if (function->action == ACTION_LAUNCH && call->kernel) {
        struct object *kernel =
            objects_get(objects, OBJECT_KERNEL, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
        if (kernel && kernel->type == OBJECT_KERNEL && kernel->id != call->kernel)
            set_kernel(objects, kernel, call->kernel);
    }
}
