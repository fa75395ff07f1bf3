#include "common/model/compact_store.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"

enum { OFFSET_BITS = 14, MODEL_BITS = 14, NUMBER_BITS = 64 - OFFSET_BITS - MODEL_BITS };

struct item {
    uint64_t offset : OFFSET_BITS, model : MODEL_BITS, number : NUMBER_BITS;
};

/* Handles are addresses from an allocator, so many share all but their low bits. */
struct page {
    uint64_t base;
    struct array items;
};

/* The first object of its like. */
struct model {
    uint64_t likeness[5];
    uint64_t index;
    struct object object;
};

struct compact_store {
    struct table pages, models;
    struct array model_list; /* of their addresses */
};

static void free_page(void *page)
{
    array_clear(&((struct page *)page)->items);
    free(page);
}

struct compact_store *compact_store_new(void)
{
    struct compact_store *store = HEAP_NEW(struct compact_store);
    store->pages = TABLE_OF(struct page, base);
    store->models = TABLE_OF(struct model, likeness);
    return store;
}

void compact_store_free(struct compact_store *store)
{
    table_clear(&store->pages, free_page);
    table_clear(&store->models, free);
    array_clear(&store->model_list);
    free(store);
}

static uint64_t base_of(uint64_t handle)
{
    return handle >> OFFSET_BITS << OFFSET_BITS;
}

/* Returns NULL if there is no room. */
static const struct model *model_of(struct compact_store *store, const struct object *object)
{
    uint64_t likeness[] = {
        (uintptr_t)object->creator, object->stack, object->size, (uint64_t)object->references,
        (uint64_t)object->type << 2 | (uint64_t)object->is_from_failure << 1 | object->is_lent};
    size_t known = store->models.count;
    struct model *model = table_find_or_add(&store->models, &store->model_list, likeness,
                                            sizeof *model, 1 << MODEL_BITS);
    if (store->models.count > known) {
        model->index = known;
        model->object = *object;
    }
    return model;
}

bool compact_store_put(struct compact_store *store, const struct object *object)
{
    const struct model *model = object->number >> NUMBER_BITS ? NULL : model_of(store, object);
    if (!model)
        return false;
    uint64_t base = base_of(object->handle);
    struct page *page = table_find(&store->pages, &base);
    if (!page) {
        page = heap_copy(&(struct page){.base = base}, sizeof *page);
        table_add(&store->pages, page);
    }
    struct item item = {(object->handle - base) & ((1 << OFFSET_BITS) - 1),
                        model->index & ((1 << MODEL_BITS) - 1),
                        object->number & ((UINT64_C(1) << NUMBER_BITS) - 1)};
    ARRAY_ADD(&page->items, struct item) = item;
    return true;
}

static struct object unpack(const struct compact_store *store, const struct page *page,
                            size_t index)
{
    struct item item = ARRAY_AT(&page->items, struct item, index);
    struct object object = ARRAY_AT(&store->model_list, struct model *, item.model)->object;
    object.handle = page->base + item.offset;
    object.number = item.number;
    object_set_name(&object);
    return object;
}

bool compact_store_take(struct compact_store *store, uint64_t handle, struct object *object)
{
    uint64_t base = base_of(handle);
    struct page *page = table_find(&store->pages, &base);
    for (size_t i = page ? page->items.count : 0; i-- > 0;) {
        if (base + ARRAY_AT(&page->items, struct item, i).offset != handle)
            continue;
        *object = unpack(store, page, i);
        array_remove(&page->items, sizeof(struct item), i);
        if (!page->items.count)
            free_page(table_take(&store->pages, &base));
        return true;
    }
    return false;
}

static int order_pages(const void *a, const void *b)
{
    uint64_t first = (*(struct page *const *)a)->base, second = (*(struct page *const *)b)->base;
    return (first > second) - (first < second);
}

/* By address, so that the order does not depend on the hash. */
void compact_store_each(const struct compact_store *store,
                        void (*visit)(struct object *object, void *context), void *context)
{
    struct page **pages = heap_zeros(store->pages.count, sizeof *pages);
    size_t count = 0;
    for (size_t i = 0; i < store->pages.slot_count; i++)
        if (store->pages.slots[i])
            pages[count++] = store->pages.slots[i];
    qsort(pages, count, sizeof *pages, order_pages);
    for (struct page **page = pages; page < pages + count; page++) {
        for (size_t i = 0; i < (*page)->items.count; i++) {
            struct object object = unpack(store, *page, i);
            visit(&object, context);
        }
    }
    free(pages);
}
