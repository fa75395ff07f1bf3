#include "state/objects.h"

#include "os/locks.h"
#include "record/hook.h"
#include "record/table.h"

#include <stdlib.h>

/* Apart, so that threads seldom meet. `removals` is odd while keys are on the move. */
static struct shard {
    _Alignas(64) struct table table;
    atomic_uint removals;
    uint64_t serial;
    struct mutex lock;
} shards[16];

atomic_uint objects_changes[256]; /* each under the lock of its shard */
static atomic_uint followed = ((2U << OBJECT_KERNEL) - 1) | 1U << OBJECT_CONTEXT;
static _Atomic uint8_t kinds[CALL_COUNT]; /* of what each function creates, retains or releases */

static uint8_t place_of(const void *handle)
{
    return (uint8_t)((uint64_t)(uintptr_t)handle * 0xff51afd7ed558ccdU >> 56);
}

static struct shard *shard_of(const void *handle)
{
    return &shards[place_of(handle) / (COUNT_OF(objects_changes) / COUNT_OF(shards))];
}

void *objects_new(enum object_kind kind, size_t size, void (*clear)(void *entry))
{
    struct object *object = malloc(size);
    if (!object)
        return NULL;
    memset(object + 1, 0, size - sizeof *object);
    *object = (struct object){.kind = kind, .uses = 1, .clear = clear};
    return object;
}

static void count_change(const struct object *object)
{
    atomic_uint *changes = &objects_changes[place_of(object->handle)];
    if (object->kind != OBJECT_EVENT)
        atomic_store_explicit(changes, *changes + 1, memory_order_release);
}

void objects_add(struct object *object, void *handle)
{
    struct shard *shard = shard_of(handle);
    object->handle = handle;
    atomic_store_explicit(&object->references, 1, memory_order_relaxed);
    mutex_lock(&shard->lock);
    object->serial = ++shard->serial;
    table_put(&shard->table, (uintptr_t)handle, object);
    count_change(object);
    mutex_unlock(&shard->lock);
}

static void unlist(struct object *object)
{
    struct shard *shard = shard_of(object->handle);
    mutex_lock(&shard->lock);
    if (table_find(&shard->table, (uintptr_t)object->handle) == object) {
        unsigned removals = shard->removals;
        atomic_store_explicit(&shard->removals, removals + 1, memory_order_relaxed);
        table_remove(&shard->table, (uintptr_t)object->handle);
        atomic_store_explicit(&shard->removals, removals + 2, memory_order_release);
    }
    count_change(object);
    mutex_unlock(&shard->lock);
    object->handle = NULL;
}

static void *of_kind(struct object *object, enum object_kind kind)
{
    return object && (object->kind == kind || !kind) ? object : NULL;
}

void *objects_find(enum object_kind kind, const void *handle)
{
    struct shard *shard = shard_of(handle);
    unsigned removals = shard->removals;
    struct object *object = table_find(&shard->table, (uintptr_t)handle);
    if (UNLIKELY(removals % 2 || removals != shard->removals)) {
        mutex_lock(&shard->lock);
        object = table_find(&shard->table, (uintptr_t)handle);
        mutex_unlock(&shard->lock);
    }
    return of_kind(object, kind);
}

void *objects_find_noting(struct lookup *lookup, enum object_kind kind, const void *handle)
{
    lookup->place = place_of(handle);
    lookup->changes = atomic_load_explicit(&objects_changes[lookup->place], memory_order_acquire);
    return objects_find(kind, handle);
}

void *objects_find_and_use(enum object_kind kind, const void *handle)
{
    struct shard *shard = shard_of(handle);
    mutex_lock(&shard->lock);
    struct object *object = of_kind(table_find(&shard->table, (uintptr_t)handle), kind);
    unsigned uses = object ? object->uses : 0;
    while (uses && !atomic_compare_exchange_weak(&object->uses, &uses, uses + 1))
        continue;
    mutex_unlock(&shard->lock);
    return uses ? object : NULL;
}

void *objects_use(void *entry)
{
    if (entry)
        ((struct object *)entry)->uses++;
    return entry;
}

void objects_drop(void *entry)
{
    struct object *object = entry;
    if (!object || --object->uses)
        return;
    if (object->handle)
        unlist(object);
    if (object->clear)
        object->clear(object);
    objects_drop(object->attachment);
    free(object);
}

void objects_retain(struct object *object)
{
    if (object->references++ == 0)
        objects_use(object);
}

/* A program that releases too often must not take our own uses away. */
void objects_release(struct object *object)
{
    int references = object->references;
    while (references &&
           !atomic_compare_exchange_weak(&object->references, &references, references - 1))
        continue;
    if (references != 1)
        return;
    if (object->kind == OBJECT_EVENT && object->handle)
        unlist(object); /* nothing gives an event back, and the driver may reuse its address */
    objects_drop(object);
}

static struct object *find_counted(enum object_kind kind, const void *handle)
{
    static THREAD_LOCAL struct recent_object recent[OBJECT_KIND_COUNT];
    return kind == OBJECT_EVENT ? objects_find(kind, handle)
                                : objects_find_again(&recent[kind], kind, handle);
}

bool objects_retain_quickly(enum call_id id, const void *handle)
{
    struct object *object = find_counted(kinds[id], handle);
    if (!object)
        return kinds[id] == OBJECT_EVENT;
    int references = object->references;
    return references > 0 &&
           atomic_compare_exchange_strong(&object->references, &references, references + 1);
}

bool objects_release_quickly(enum call_id id, const void *handle)
{
    enum object_kind kind = kinds[id];
    struct object *object = find_counted(kind, handle);
    if (!object)
        return kind == OBJECT_EVENT;
    int references = object->references;
    if (references > 1)
        return atomic_compare_exchange_strong(&object->references, &references, references - 1);
    if (!references || (kind != OBJECT_KERNEL && kind != OBJECT_EVENT && kind != OBJECT_MEMORY))
        return false;
    objects_release(object);
    return true;
}

void objects_each(enum object_kind kind, void (*visit)(void *entry))
{
    for (struct shard *shard = shards; shard < shards + COUNT_OF(shards); shard++) {
        struct table_slots *slots = shard->table.slots;
        for (size_t i = 0; slots && i <= slots->mask; i++)
            if (of_kind(slots->at[i].value, kind))
                visit(slots->at[i].value);
    }
}

static enum object_kind kind_of_group(const char *group)
{
    static const struct {
        const char *group;
        enum object_kind kind;
    } groups[] = {
        {"device", OBJECT_DEVICE},
        {"context", OBJECT_CONTEXT},
        {"queue", OBJECT_QUEUE},
        {"command_buffer", OBJECT_COMMAND_BUFFER},
        {"program", OBJECT_PROGRAM},
        {"kernel", OBJECT_KERNEL},
        {"event", OBJECT_EVENT},
        {"mem", OBJECT_MEMORY},
        {"buffer", OBJECT_MEMORY},
        {"image", OBJECT_MEMORY},
        {"pipe", OBJECT_MEMORY},
        {"sampler", OBJECT_SAMPLER},
        {"accelerator", OBJECT_ACCELERATOR},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (strcmp(group, groups[i].group) == 0)
            return groups[i].kind;
    return OBJECT_NONE;
}

static bool wants(enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    bool creates = function->action == ACTION_CREATE;
    if (!creates && function->action != ACTION_RETAIN && function->action != ACTION_RELEASE)
        return false;
    enum object_kind kind = kind_of_group(function->args[creates ? function->arg_count : 0].group);
    kinds[id] = (uint8_t)kind;
    return kind >= (creates ? OBJECT_MEMORY : OBJECT_DEVICE) && followed >> kind & 1;
}

static void around(struct call *call)
{
    enum api_action action = api_functions[call->id].action;
    enum object_kind kind = kinds[call->id];
    void *handle = call_as_pointer(call->args[0]);
    struct object *object = action == ACTION_CREATE ? NULL : objects_find(kind, handle);
    /* Before the driver, which may give the address to another thread at once. */
    if (object && action == ACTION_RELEASE)
        objects_release(object);
    hook_proceed(call);
    if (call->status != CL_SUCCESS || action == ACTION_RELEASE)
        return;
    if (object)
        objects_retain(object);
    else if (kind >= OBJECT_MEMORY && (object = objects_new(kind, sizeof *object, NULL)))
        objects_add(object, action == ACTION_CREATE ? call_as_pointer(call->result) : handle);
}

static void enter_child(void)
{
    for (struct shard *shard = shards; shard < shards + COUNT_OF(shards); shard++) {
        shard->lock = (struct mutex){0};
        shard->removals = 0;
    }
}

HOOK(objects, .stage = STAGE_INNERMOST, .has_shortcut = true, .wants = wants, .around = around,
     .enter_child = enter_child);

void objects_follow(enum object_kind kind)
{
    if (!(atomic_fetch_or(&followed, 1U << kind) >> kind & 1))
        hook_widen(&objects_hook);
}
