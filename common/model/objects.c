#include "common/model/objects.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/format/format.h"
#include "common/model/compact_store.h"
#include "common/model/image_size.h"

#include <search.h>
#include <sys/param.h>
#include <sys/queue.h>

enum { REMEMBERED = 4096, MOST_UNCOMPACTED = 1 << 16, RECENT_BITS = 6 };

struct object_entry {
    struct object object;           /* first, so that either pointer converts to the other */
    TAILQ_ENTRY(object_entry) link; /* in the live or the released queue */
    bool is_provisional;            /* seen in use, but not in the making */
};

/* What a function's calls do to objects, worked out at its first call. */
struct object_plan {
    enum object_type result_type;
    enum object_type types[OCLTRACE_MAX_ARGS];
    uint32_t outputs; /* a bit for each parameter that returns objects */
    bool has_effect;
};

struct entry_queue {
    TAILQ_HEAD(entries, object_entry) entries; /* oldest first */
    size_t length;
};

/* The latest `platform` or `device` note for a handle. */
struct description {
    uint64_t handle;
    const struct ocltrace_note *note;
};

struct objects {
    struct objects_notes notes;
    struct objects_observer observer;
    struct table by_handle;
    struct recent {
        uint64_t handle;
        struct object *object;
    } recent[1 << RECENT_BITS]; /* of those; a call mostly names what the last few did */
    void *allocations;          /* a tree of the live ones and those just freed, by address */
    struct array freed;         /* the addresses that the latest call freed */
    struct table described;
    size_t notes_taken[2]; /* of `platform` and `device` notes */
    struct entry_queue live, released;
    struct compact_store *store; /* the live ones for which that queue has no room */
    uint64_t counts[OBJECT_TYPE_COUNT];
    struct holdings held;
    int64_t now_ns;
    struct object_plan *plans[OCLTRACE_MAX_FUNCTIONS];
};

/* The tree holds the addresses of handles. */
static int order_handles(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static struct object *object_around(const void *handle)
{
    return (struct object *)((const char *)handle - offsetof(struct object, handle));
}

static void join(struct entry_queue *queue, struct object_entry *entry)
{
    TAILQ_INSERT_TAIL(&queue->entries, entry, link);
    queue->length++;
}

static void leave(struct entry_queue *queue, struct object_entry *entry)
{
    TAILQ_REMOVE(&queue->entries, entry, link);
    queue->length--;
}

struct objects *objects_create(struct objects_notes notes, const struct objects_observer *observer)
{
    struct objects *objects = HEAP_NEW(struct objects);
    objects->notes = notes;
    if (observer)
        objects->observer = *observer;
    objects->by_handle = TABLE_OF(struct object, handle);
    objects->described = TABLE_OF(struct description, handle);
    objects->store = compact_store_new();
    TAILQ_INIT(&objects->live.entries);
    TAILQ_INIT(&objects->released.entries);
    return objects;
}

static bool is_allocation(enum object_type type)
{
    return type >= OBJECT_SVM;
}

static uint64_t memory_in(const struct object *object)
{
    bool holds_memory = object->type == OBJECT_BUFFER || object->type == OBJECT_IMAGE ||
                        is_allocation(object->type);
    return holds_memory ? object->size : 0;
}

const struct holdings *objects_held(const struct objects *objects)
{
    return &objects->held;
}

static void hold(struct holdings *held, const struct object *object)
{
    held->memory_bytes += memory_in(object);
    held->counts[object->type] += object->creator != NULL;
}

static void let_go(struct holdings *held, const struct object *object)
{
    held->memory_bytes -= MIN(memory_in(object), held->memory_bytes);
    held->counts[object->type] -= object->creator && held->counts[object->type];
}

static struct object_entry *enter(struct objects *objects, const struct object *object)
{
    struct object_entry *entry =
        heap_copy(&(struct object_entry){.object = *object}, sizeof *entry);
    table_add(&objects->by_handle, entry);
    join(object->references ? &objects->live : &objects->released, entry);
    if (is_allocation(object->type))
        heap_checked(tsearch(&entry->object.handle, &objects->allocations, order_handles));
    return entry;
}

static struct recent *recent_for(struct objects *objects, uint64_t handle)
{
    return &objects->recent[handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
}

static void withdraw(struct objects *objects, struct object_entry *entry)
{
    struct object *object = &entry->object;
    *recent_for(objects, object->handle) = (struct recent){0};
    if (is_allocation(object->type))
        tdelete(&object->handle, &objects->allocations, order_handles);
    table_take(&objects->by_handle, &object->handle);
    leave(object->references ? &objects->live : &objects->released, entry);
    free(entry);
}

static void forget(struct objects *objects, struct object_entry *entry)
{
    if (objects->observer.forgotten)
        objects->observer.forgotten(&entry->object, objects->observer.context);
    withdraw(objects, entry);
}

void objects_free(struct objects *objects)
{
    if (!objects)
        return;
    while (objects->live.length)
        forget(objects, TAILQ_FIRST(&objects->live.entries));
    while (objects->released.length)
        forget(objects, TAILQ_FIRST(&objects->released.entries));
    for (size_t kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        free(objects->plans[kind]);
    table_clear(&objects->described, free);
    array_clear(&objects->freed);
    compact_store_free(objects->store);
    table_clear(&objects->by_handle, NULL);
    free(objects);
}

__attribute__((noinline)) static struct object *search(struct objects *objects, uint64_t handle)
{
    struct object *object = table_find(&objects->by_handle, &handle), compacted;
    if (!object && compact_store_take(objects->store, handle, &compacted))
        object = &enter(objects, &compacted)->object;
    if (object)
        *recent_for(objects, handle) = (struct recent){handle, object};
    return object;
}

struct object *objects_look_up(struct objects *objects, uint64_t handle)
{
    const struct recent *recent = recent_for(objects, handle);
    return recent->handle == handle && recent->object ? recent->object : search(objects, handle);
}

struct address_search {
    uint64_t address;
    struct object **below;
};

/* On its way down the tree, a search passes the last allocation that starts at or below it. */
static int pass_allocation(const void *key, const void *handle)
{
    const struct address_search *search = key;
    int order = order_handles(&search->address, handle);
    if (order >= 0)
        *search->below = object_around(handle);
    return order;
}

struct object *objects_find_allocation(const struct objects *objects, uint64_t address)
{
    struct object *object = NULL;
    tfind(&(struct address_search){address, &object}, &objects->allocations, pass_allocation);
    return object && address - object->handle < MAX(object->size, 1) ? object : NULL;
}

void objects_each_live(const struct objects *objects,
                       void (*visit)(struct object *object, void *context), void *context)
{
    for (struct object_entry *entry = TAILQ_FIRST(&objects->live.entries); entry;
         entry = TAILQ_NEXT(entry, link))
        visit(&entry->object, context);
    compact_store_each(objects->store, visit, context);
}

static const struct ocltrace_note *note_by_id(const struct objects *objects, enum object_type type,
                                              uint64_t id)
{
    return objects->notes.by_id(objects->notes.context, object_type_words[type], id);
}

/* A sub-device's handle can be reused, so a note replaces an earlier one only once it is due, or
 * if the earlier one is from before `made_ns`, when the call that made the device began. */
static const struct ocltrace_note *find_description(struct objects *objects,
                                                    const struct object *object, int64_t made_ns)
{
    size_t *taken = &objects->notes_taken[object->type == OBJECT_DEVICE];
    const char *name = object_type_words[object->type];
    const struct ocltrace_note *note;
    for (; (note = objects->notes.at(objects->notes.context, name, *taken)); ++*taken) {
        const struct ocltrace_field *handle = ocltrace_field(note, "handle", NULL);
        if (!handle)
            continue;
        const struct description *held = table_find(&objects->described, &object->handle);
        if (note->time_ns > objects->now_ns && held && held->note->time_ns >= made_ns)
            break;
        free(table_take(&objects->described, &handle->number));
        table_add(&objects->described, heap_copy(&(struct description){handle->number, note},
                                                 sizeof(struct description)));
    }
    const struct description *latest = table_find(&objects->described, &object->handle);
    return latest ? latest->note : NULL;
}

/* Takes a live object's last reference. */
static void retire(struct objects *objects, struct object_entry *entry,
                   const struct ocltrace_call *call)
{
    leave(&objects->live, entry);
    join(&objects->released, entry);
    entry->object.references = 0;
    entry->object.released_ns = objects->now_ns;
    let_go(&objects->held, &entry->object);
    if (objects->observer.released)
        objects->observer.released(&entry->object, call, objects->observer.context);
}

/* Whatever had the handle before is gone. */
static struct object_entry *add(struct objects *objects, enum object_type type, uint64_t handle,
                                int64_t made_ns)
{
    struct object_entry *entry = (struct object_entry *)objects_look_up(objects, handle);
    if (entry && entry->object.references)
        retire(objects, entry, NULL);
    if (entry)
        forget(objects, entry);

    entry = enter(objects, &(struct object){.type = type,
                                            .number = ++objects->counts[type],
                                            .handle = handle,
                                            .label = "",
                                            .references = 1,
                                            .created_ns = objects->now_ns});
    entry->is_provisional = true;
    struct object *object = &entry->object;
    if (type == OBJECT_PLATFORM || type == OBJECT_DEVICE) {
        const struct ocltrace_note *note = find_description(objects, object, made_ns);
        object->id = ocltrace_number(note, "id");
        object->label = ocltrace_text(note, "name");
        /* These can first turn up in any query, so only their notes give them steady numbers. */
        size_t described = objects->notes.count(objects->notes.context, object_type_words[type]);
        object->number = object->id ? object->id : described + object->number;
    }
    object_set_name(object);
    return entry;
}

void objects_introduce(struct objects *objects, const struct object *object)
{
    struct object_entry *entry = (struct object_entry *)objects_look_up(objects, object->handle);
    if (entry)
        forget(objects, entry);
    struct object *known = &enter(objects, object)->object;
    bool has_label = known->type == OBJECT_KERNEL || known->type == OBJECT_DEVICE ||
                     known->type == OBJECT_PLATFORM;
    known->label =
        has_label ? ocltrace_text(note_by_id(objects, known->type, known->id), "name") : "";
    object_set_name(known);
}

static bool can_be(const struct object *object, enum object_type type)
{
    return object->type == type || type == OBJECT_OTHER ||
           (objects_is_memory(type) && objects_is_memory(object->type));
}

struct object *objects_get(struct objects *objects, enum object_type type, uint64_t handle)
{
    if (!handle)
        return NULL;
    /* A live object of another type stays: the program has passed the wrong handle. */
    struct object *object = objects_look_up(objects, handle);
    if (object && (object->references || can_be(object, type)))
        return object;
    return &add(objects, type, handle, INT64_MIN)->object;
}

/* Analyses hold on to the addresses of other objects. */
static bool can_be_compacted(const struct object_entry *entry)
{
    enum object_type type = entry->object.type;
    return !entry->is_provisional && (type == OBJECT_EVENT || objects_is_memory(type));
}

/* The newest goes, so one that was taken out of the store for a call goes back after it. */
static void compact_excess(struct objects *objects)
{
    while (objects->live.length > MOST_UNCOMPACTED) {
        struct object_entry *newest = TAILQ_LAST(&objects->live.entries, entries);
        if (!can_be_compacted(newest) || !compact_store_put(objects->store, &newest->object))
            return;
        withdraw(objects, newest);
    }
}

/* Drops what was kept only for the sake of the previous call. */
__attribute__((noinline)) static void tidy(struct objects *objects)
{
    compact_excess(objects);
    for (; objects->freed.count; objects->freed.count--)
        tdelete(&ARRAY_AT(&objects->freed, uint64_t, objects->freed.count - 1),
                &objects->allocations, order_handles);
    while (objects->released.length > REMEMBERED)
        forget(objects, TAILQ_FIRST(&objects->released.entries));
}

static void set_kernel(struct objects *objects, struct object *object, uint64_t id)
{
    object->id = id;
    object->label = ocltrace_text(note_by_id(objects, OBJECT_KERNEL, id), "name");
}

static void create(struct objects *objects, const struct ocltrace_event *event,
                   enum object_type type, uint64_t handle, uint64_t kernel)
{
    const struct ocltrace_call *call = &event->call;
    /* A callback can use an object before the call that creates it returns. */
    struct object_entry *entry = table_find(&objects->by_handle, &handle);
    if (!entry || !entry->is_provisional || !entry->object.references ||
        entry->object.type != type || entry->object.created_ns <= call->start_ns)
        entry = add(objects, type, handle, call->start_ns);
    entry->is_provisional = false;

    struct object *object = &entry->object;
    object->creator = call->function;
    object->created_ns = call->end_ns;
    object->is_from_failure = call->failed;
    object->stack = call->stack;
    if (type != OBJECT_EVENT)
        object->size = type == OBJECT_IMAGE ? image_size_of(call)
                                            : ocltrace_arg_by_role(call, ROLE_BYTES)->number;
    hold(&objects->held, object);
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
    return ocltrace_number(note_by_id(objects, OBJECT_DEVICE, object->id), "parent") != 0;
}

/* The driver may keep a released object for another's sake, and a query can hand it back. */
static void retain(struct objects *objects, struct object *object)
{
    struct object_entry *entry = (struct object_entry *)object;
    if (object && is_counted(objects, object) && object->references++ == 0) {
        leave(&objects->released, entry);
        join(&objects->live, entry);
        hold(&objects->held, object);
    }
}

static void release(struct objects *objects, struct object *object,
                    const struct ocltrace_call *call)
{
    if (!object || !object->references || !is_counted(objects, object))
        return;
    if (--object->references == 0)
        retire(objects, (struct object_entry *)object, call);
}

static void free_address(struct objects *objects, uint64_t address,
                         const struct ocltrace_call *call)
{
    void **handle = tfind(&address, &objects->allocations, order_handles);
    if (handle) {
        release(objects, object_around(*handle), call);
        ARRAY_ADD(&objects->freed, uint64_t) = address;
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

__attribute__((noinline)) static void make_plan(struct object_plan **plan,
                                                const struct ocltrace_function *function)
{
    *plan = HEAP_NEW(struct object_plan);
    (*plan)->result_type = objects_type_of(function->result.group);
    for (unsigned i = 0; i < function->param_count; i++) {
        (*plan)->types[i] = objects_type_of(function->params[i].group);
        (*plan)->outputs |= (uint32_t)returns_objects(&function->params[i]) << i;
    }
    (*plan)->has_effect = (*plan)->result_type != OBJECT_OTHER || objects_wants(function) ||
                          function->action == ACTION_LAUNCH;
}

__attribute__((noinline)) static void
apply(struct objects *objects, const struct ocltrace_event *event, const struct object_plan *plan)
{
    const struct ocltrace_call *call = &event->call;
    const struct ocltrace_function *function = call->function;
    /* A link that fails still returns a program, which holds the log. */
    if (call->result.number && plan->result_type != OBJECT_OTHER)
        create(objects, event, plan->result_type, call->result.number, call->kernel);
    if (call->failed)
        return;
    for (uint32_t outputs = plan->outputs; outputs; outputs &= outputs - 1) {
        int i = __builtin_ctz(outputs);
        take_outputs(objects, event, &call->args[i], plan->types[i]);
    }
    uint64_t first = function->param_count ? call->args[0].number : 0;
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

void objects_update(struct objects *objects, const struct ocltrace_event *event)
{
    if (event->kind != OCLTRACE_CALL)
        return;
    struct object_plan **plan = &objects->plans[event->call.function->kind];
    if (!*plan)
        make_plan(plan, event->call.function);
    objects->now_ns = event->call.end_ns;
    if (objects->live.length > MOST_UNCOMPACTED || objects->freed.count ||
        objects->released.length > REMEMBERED)
        tidy(objects);
    if ((*plan)->has_effect)
        apply(objects, event, *plan);
}
