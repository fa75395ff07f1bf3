/* Keeps the objects and their names. object_calls.c applies calls to them. */
#include "model/object_table.h"
#include "trace/number_hash.h"

#include <string.h>

enum { REMEMBERED = 4096, MOST_UNCOMPACTED = 1 << 16 };

const char *const object_type_words[OBJECT_TYPE_COUNT] = {OBJECT_TYPES(API_WORD)};

static gint order_handles(gconstpointer left, gconstpointer right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

struct objects *objects_new(const struct ocltrace_facts *facts,
                            const struct objects_observer *observer)
{
    struct objects *objects = g_new0(struct objects, 1);
    objects->facts = facts;
    if (observer)
        objects->observer = *observer;
    objects->by_handle = g_hash_table_new(number_hash, g_int64_equal);
    objects->allocations = g_tree_new(order_handles);
    objects->store = compact_store_new();
    objects->freed = g_array_new(false, false, sizeof(uint64_t));
    objects->described = g_hash_table_new(number_hash, g_int64_equal);
    return objects;
}

static bool is_allocation(enum object_type type)
{
    return type >= OBJECT_SVM;
}

static struct object_entry *enter(struct objects *objects, const struct object *object)
{
    struct object_entry *entry = g_new(struct object_entry, 1);
    *entry = (struct object_entry){*object, .link.data = entry};
    g_hash_table_insert(objects->by_handle, &entry->object.handle, entry);
    g_queue_push_tail_link(&objects->live, &entry->link);
    if (is_allocation(object->type))
        g_tree_insert(objects->allocations, &entry->object.handle, entry);
    return entry;
}

static void withdraw(struct objects *objects, struct object_entry *entry)
{
    struct object *object = &entry->object;
    if (is_allocation(object->type))
        g_tree_remove(objects->allocations, &object->handle);
    g_hash_table_remove(objects->by_handle, &object->handle);
    g_queue_unlink(object->references ? &objects->live : &objects->released, &entry->link);
    g_free(entry);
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
    while (objects->live.head)
        forget(objects, objects->live.head->data);
    while (objects->released.head)
        forget(objects, objects->released.head->data);
    for (size_t kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        g_free(objects->plans[kind]);
    g_hash_table_unref(objects->described);
    g_array_unref(objects->freed);
    compact_store_free(objects->store);
    g_tree_unref(objects->allocations);
    g_hash_table_unref(objects->by_handle);
    g_free(objects);
}

enum object_type objects_type_of(const char *group)
{
    for (enum object_type type = 0; type < OBJECT_TYPE_COUNT; type++)
        if (strcmp(group, object_type_words[type]) == 0)
            return type;
    return OBJECT_OTHER;
}

struct object *objects_find(struct objects *objects, uint64_t handle)
{
    struct object *object = g_hash_table_lookup(objects->by_handle, &handle), compacted;
    if (!object && compact_store_take(objects->store, handle, &compacted))
        return &enter(objects, &compacted)->object;
    return object;
}

struct object *objects_find_allocation(const struct objects *objects, uint64_t address)
{
    GTreeNode *after = g_tree_upper_bound(objects->allocations, &address);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(objects->allocations);
    struct object *object = node ? g_tree_node_value(node) : NULL;
    return object && address - object->handle < MAX(object->size, 1) ? object : NULL;
}

void objects_each_live(const struct objects *objects,
                       void (*visit)(struct object *object, void *context), void *context)
{
    for (GList *link = objects->live.head; link; link = link->next)
        visit(link->data, context);
    compact_store_each(objects->store, visit, context);
}

/* A sub-device's handle can be reused, so a note replaces an earlier one only once it is due. */
static const struct ocltrace_note *find_description(struct objects *objects,
                                                    const struct object *object)
{
    size_t *taken = &objects->notes_taken[object->type == OBJECT_DEVICE];
    const struct ocltrace_note *note;
    for (; (note = ocltrace_note(objects->facts, object_type_words[object->type], *taken));
         ++*taken) {
        const struct ocltrace_field *handle = ocltrace_field(note, "handle", NULL);
        if (!handle)
            continue;
        if (note->time_ns > objects->now_ns &&
            g_hash_table_contains(objects->described, &object->handle))
            break;
        g_hash_table_replace(objects->described, (gpointer)&handle->number, (gpointer)note);
    }
    return g_hash_table_lookup(objects->described, &object->handle);
}

void objects_set_name(struct object *object)
{
    char digits[24], *first = digits + sizeof digits;
    *--first = '\0';
    for (uint64_t rest = object->number; rest; rest /= 10)
        *--first = (char)('0' + rest % 10);
    char *end = g_stpcpy(object->name, object_type_words[object->type]);
    *end = '#';
    g_stpcpy(end + 1, first);
}

void object_table_retire(struct objects *objects, struct object_entry *entry,
                         const struct ocltrace_call *call)
{
    g_queue_unlink(&objects->live, &entry->link);
    g_queue_push_tail_link(&objects->released, &entry->link);
    entry->object.references = 0;
    entry->object.released_ns = objects->now_ns;
    if (objects->observer.released)
        objects->observer.released(&entry->object, call, objects->observer.context);
}

struct object_entry *object_table_add(struct objects *objects, enum object_type type,
                                      uint64_t handle)
{
    struct object_entry *entry = (struct object_entry *)objects_find(objects, handle);
    if (entry && entry->object.references)
        object_table_retire(objects, entry, NULL);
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
        const struct ocltrace_note *note = find_description(objects, object);
        object->id = ocltrace_number(note, "id");
        object->label = ocltrace_text(note, "name");
        /* These can first turn up in any query, so only their notes give them steady numbers. */
        size_t described = ocltrace_note_count(objects->facts, object_type_words[type]);
        object->number = object->id ? object->id : described + object->number;
    }
    objects_set_name(object);
    return entry;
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
    struct object *object = objects_find(objects, handle);
    if (object && (object->references || can_be(object, type)))
        return object;
    return &object_table_add(objects, type, handle)->object;
}

/* Analyses hold on to the addresses of other objects. */
static bool can_be_compacted(const struct object_entry *entry)
{
    enum object_type type = entry->object.type;
    return !entry->is_provisional && (type == OBJECT_EVENT || objects_is_memory(type));
}

/* The newest goes, so one that was taken off the shelf for a call goes back after it. */
static void compact_excess(struct objects *objects)
{
    while (objects->live.length > MOST_UNCOMPACTED) {
        struct object_entry *newest = objects->live.tail->data;
        if (!can_be_compacted(newest) || !compact_store_put(objects->store, &newest->object))
            return;
        withdraw(objects, newest);
    }
}

void object_table_tidy(struct objects *objects)
{
    compact_excess(objects);
    if (objects->freed->len) {
        for (guint i = 0; i < objects->freed->len; i++)
            g_tree_remove(objects->allocations, &g_array_index(objects->freed, uint64_t, i));
        g_array_set_size(objects->freed, 0);
    }
    while (objects->released.length > REMEMBERED)
        forget(objects, objects->released.head->data);
}
