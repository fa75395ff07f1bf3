#include "model/ending/debuts.h"

#include "common/api/vendors.h"
#include "common/containers/table.h"
#include "trace/containers.h"

enum { MOST_SHAPES = 1 << 14 };

/* Where the driver picks the work-group size, it goes by the global one. */
struct shape {
    uint64_t kernel_id, device_id, size[3];
};

struct first_launch {
    struct shape shape;
    uint64_t key; /* the node's address */
    const struct graph_node *node;
};

/* The most work-items of a kernel's launches. */
struct reach {
    uint64_t kernel_id;
    double enqueued, timed;
};

struct debuts {
    struct table by_shape, by_node, reaches;
    bool is_blind;
};

struct debuts *debuts_new(void)
{
    return NEW(debuts, .by_shape = TABLE_OF(struct first_launch, shape),
               .by_node = TABLE_OF(struct first_launch, key),
               .reaches = TABLE_OF(struct reach, kernel_id));
}

static void free_launch(void *launch)
{
    graph_unref(((struct first_launch *)launch)->node);
    g_free(launch);
}

void debuts_free(struct debuts *self)
{
    table_clear(&self->by_node, NULL);
    table_clear(&self->by_shape, free_launch);
    table_clear(&self->reaches, g_free);
    g_free(self);
}

static void note_shape(struct debuts *self, const struct graph_node *node, const struct work *work)
{
    struct shape shape = {work->kernel_id, .device_id = work->root_id};
    const uint64_t *size = work->size.local[0] ? work->size.local : work->size.global;
    for (unsigned i = 0; i < G_N_ELEMENTS(shape.size); i++)
        shape.size[i] = i < work->size.dimensions ? size[i] : 1;
    if (table_find(&self->by_shape, &shape))
        return;
    struct first_launch *first = NEW(first_launch, shape, (uintptr_t)node, graph_ref(node));
    table_add(&self->by_shape, first);
    table_add(&self->by_node, first);
    self->is_blind = self->by_shape.count == MOST_SHAPES;
}

static double items_of(const struct work *work)
{
    double items = 1;
    for (unsigned i = 0; i < MIN(work->size.dimensions, G_N_ELEMENTS(work->size.global)); i++)
        items *= (double)work->size.global[i];
    return items;
}

void debuts_take_enqueue(struct debuts *self, const struct graph_node *node,
                         const struct work *work)
{
    if (!work->kernel)
        return;
    struct reach *reach = table_find(&self->reaches, &work->kernel->id);
    if (!reach)
        table_add(&self->reaches, reach = NEW(reach, .kernel_id = work->kernel->id));
    reach->enqueued = MAX(reach->enqueued, items_of(work));
    const struct platform *platform = work->device ? work->device->platform : NULL;
    if (!self->is_blind && platform && g_str_equal(platform->name, VENDORS_POCL))
        note_shape(self, node, work);
}

void debuts_take_time(struct debuts *self, const struct work *work)
{
    struct reach *reach = work->kernel ? table_find(&self->reaches, &work->kernel->id) : NULL;
    if (reach)
        reach->timed = MAX(reach->timed, items_of(work));
}

void debuts_take_gap(struct debuts *self)
{
    self->is_blind = true;
}

bool debuts_may_compile(const struct debuts *self, const struct graph_node *node)
{
    return table_find(&self->by_node, &(uint64_t){(uintptr_t)node});
}

bool debuts_has_outgrown(const struct debuts *self, const struct kernel *kernel)
{
    const struct reach *reach = kernel ? table_find(&self->reaches, &kernel->id) : NULL;
    return reach && reach->enqueued > 2 * reach->timed;
}
