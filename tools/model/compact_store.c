#include "model/compact_store.h"

enum { OFFSET_BITS = 14, MODEL_BITS = 14, NUMBER_BITS = 64 - OFFSET_BITS - MODEL_BITS };

struct item {
    uint64_t offset : OFFSET_BITS, model : MODEL_BITS, number : NUMBER_BITS;
};

/* Handles are addresses from an allocator, so many share all but their low bits. */
struct page {
    uint64_t base;
    GArray *items;
};

struct compact_store {
    struct pool *pool;
    GTree *pages;       /* by base */
    GPtrArray *models;  /* of struct object: the first of each like */
    GHashTable *places; /* each model's index there, plus one */
};

static guint hash_model(const void *key)
{
    const struct object *object = key;
    return NUMBER_HASH((uintptr_t)object->creator, object->stack, object->size,
                       (uint64_t)object->references);
}

static gboolean are_alike(const void *first, const void *second)
{
    const struct object *a = first, *b = second;
    return a->type == b->type && a->creator == b->creator && a->stack == b->stack &&
           a->size == b->size && a->references == b->references &&
           a->is_from_failure == b->is_from_failure && a->is_lent == b->is_lent;
}

static gint order_bases(gconstpointer left, gconstpointer right, gpointer unused)
{
    (void)unused;
    return order_numbers(left, right);
}

static void free_page(void *page)
{
    g_array_unref(((struct page *)page)->items);
    g_free(page);
}

struct compact_store *compact_store_new(struct pool *pool)
{
    GTree *pages = g_tree_new_full(order_bases, NULL, NULL, free_page);
    return POOL_NEW(pool, compact_store, pool, POOL_KEEP(pool, pages, g_tree_unref),
                    pool_list(pool), pool_table(pool, hash_model, are_alike));
}

static uint64_t base_of(uint64_t handle)
{
    return handle >> OFFSET_BITS << OFFSET_BITS;
}

/* Returns 0 if there is no room. */
static guint place_of_model(struct compact_store *store, const struct object *object)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(store->places, object));
    if (place || store->models->len == 1 << MODEL_BITS)
        return place;
    struct object *model = POOL_COPY(store->pool, object);
    g_ptr_array_add(store->models, model);
    g_hash_table_insert(store->places, model, GUINT_TO_POINTER(store->models->len));
    return store->models->len;
}

bool compact_store_put(struct compact_store *store, const struct object *object)
{
    guint place = object->number >> NUMBER_BITS ? 0 : place_of_model(store, object);
    if (!place)
        return false;
    uint64_t base = base_of(object->handle);
    struct page *page = g_tree_lookup(store->pages, &base);
    if (!page) {
        page = NEW(page, base, g_array_new(FALSE, FALSE, sizeof(struct item)));
        g_tree_insert(store->pages, &page->base, page);
    }
    struct item item = {(object->handle - base) & ((1 << OFFSET_BITS) - 1),
                        (place - 1) & ((1 << MODEL_BITS) - 1),
                        object->number & ((UINT64_C(1) << NUMBER_BITS) - 1)};
    g_array_append_val(page->items, item);
    return true;
}

static struct object unpack(const struct compact_store *store, const struct page *page, guint index)
{
    struct item item = g_array_index(page->items, struct item, index);
    struct object object = *(const struct object *)store->models->pdata[item.model];
    object.handle = page->base + item.offset;
    object.number = item.number;
    object_set_name(&object);
    return object;
}

bool compact_store_take(struct compact_store *store, uint64_t handle, struct object *object)
{
    uint64_t base = base_of(handle);
    struct page *page = g_tree_lookup(store->pages, &base);
    for (guint i = page ? page->items->len : 0; i-- > 0;) {
        if (base + g_array_index(page->items, struct item, i).offset != handle)
            continue;
        *object = unpack(store, page, i);
        if (!g_array_remove_index(page->items, i)->len)
            g_tree_remove(store->pages, &base);
        return true;
    }
    return false;
}

void compact_store_each(const struct compact_store *store,
                        void (*visit)(struct object *object, void *context), void *context)
{
    for (GTreeNode *node = g_tree_node_first(store->pages); node; node = g_tree_node_next(node)) {
        const struct page *page = g_tree_node_value(node);
        for (guint i = 0; i < page->items->len; i++) {
            struct object object = unpack(store, page, i);
            visit(&object, context);
        }
    }
}
