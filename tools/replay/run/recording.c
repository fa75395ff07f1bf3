#include "replay/run/recording.h"

struct resource *recording_add(struct recording *self, enum object_type type,
                               struct resource *parent, uint64_t handle)
{
    struct resource *resource = compose_resource(self->steps, type, parent);
    resource->handle = handle;
    resource->references = 1;
    if (resource_is_shared(resource))
        g_tree_replace(self->allocations, &resource->handle, resource);
    else if (handle)
        g_hash_table_replace(self->handles, &resource->handle, resource);
    return resource;
}

/* A query can give the program an object that only its children have kept alive. */
void recording_retain(struct resource *resource)
{
    if (resource && resource->references++ == 0)
        compose_use(resource);
}

void recording_release(struct recording *self, struct resource *resource)
{
    if (resource && resource->references && --resource->references == 0)
        compose_drop(self->steps, resource);
}

void recording_remove(struct recording *self, struct resource *resource)
{
    if (g_hash_table_lookup(self->handles, &resource->handle) == resource)
        g_hash_table_remove(self->handles, &resource->handle);
    if (resource_is_shared(resource) &&
        g_tree_lookup(self->allocations, &resource->handle) == resource)
        g_tree_remove(self->allocations, &resource->handle);
}

struct resource *recording_find(struct recording *self, enum object_type type, uint64_t handle)
{
    struct resource *resource = g_hash_table_lookup(self->handles, &handle);
    if (!resource)
        return NULL;
    return resource->type == type || (type == OBJECT_MEM && objects_is_memory(resource->type))
               ? resource
               : NULL;
}

struct resource *recording_need(struct recording *self, enum object_type type, uint64_t handle,
                                const struct ocltrace_call *call)
{
    struct resource *resource = recording_find(self, type, handle);
    if (!resource)
        compose_refuse(self->steps,
                       "%s takes a handle (%s) that the process had released, or had not created",
                       call->function->name, object_type_words[type]);
    return resource;
}

struct resource *recording_allocation(struct recording *self, uint64_t address)
{
    GTreeNode *above = g_tree_upper_bound(self->allocations, &address);
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(self->allocations);
    struct resource *allocation = node ? g_tree_node_value(node) : NULL;
    return allocation && address - allocation->handle < allocation->size ? allocation : NULL;
}

struct resource *recording_pointee(struct recording *self, uint64_t pointer)
{
    return recording_allocation(self, pointer) ?: recording_allocation(self, pointer - 1);
}

static void clear_relocation(void *relocation)
{
    compose_forget(((struct relocation *)relocation)->allocation);
}

void recording_find_pointers(struct recording *self, const void *bytes, size_t size, size_t at,
                             GArray **list)
{
    if (!g_tree_nnodes(self->allocations))
        return;
    const struct resource *first = g_tree_node_value(g_tree_node_first(self->allocations));
    const struct resource *last = g_tree_node_value(g_tree_node_last(self->allocations));
    uint64_t word, reach = last->handle + last->size - first->handle;
    for (size_t i = 0; i + sizeof word <= size; i += sizeof word) {
        memcpy(&word, (const char *)bytes + i, sizeof word);
        if (word - first->handle > reach)
            continue;
        struct resource *allocation = recording_pointee(self, word);
        if (!allocation)
            continue;
        allocation->marks |= MARK_WRITTEN; /* any kernel may reach it now */
        if (!*list) {
            *list = g_array_new(FALSE, FALSE, sizeof(struct relocation));
            g_array_set_clear_func(*list, clear_relocation);
        }
        struct relocation one = {at + i, compose_remember(allocation), word - allocation->handle};
        g_array_append_val(*list, one);
    }
}

/* How an image lies in its storage is the driver's business. */
static bool is_range(struct memory_span span)
{
    return span.is_exact && span.memory->type != OBJECT_IMAGE;
}

void recording_note_write(struct memory_span span)
{
    struct resource *storage = span.memory->storage;
    size_t from = span.memory->offset + span.offset;
    storage->marks |= is_range(span) ? 0 : MARK_WRITTEN;
    storage->written_from = storage->written_to ? MIN(storage->written_from, from) : from;
    storage->written_to = MAX(storage->written_to, from + span.size);
}

bool recording_is_blank(struct memory_span span)
{
    const struct resource *storage = span.memory->storage;
    size_t from = span.memory->offset + span.offset;
    if (storage->marks & MARK_WRITTEN)
        return false;
    return !storage->written_to || (is_range(span) && (from >= storage->written_to ||
                                                       from + span.size <= storage->written_from));
}

void recording_finish(struct recording *self, const struct resource *context)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->queues);
    for (void *queue; g_hash_table_iter_next(&all, NULL, &queue);)
        if (!context || ((struct resource *)queue)->context == context)
            compose_finish(self->steps, queue);
}
