#include "cmd/verify/overreads.h"

#include "cmd/verify/bounds.h"
#include "replay/memory.h"

enum { BAND = PASS_GUARD_BYTES, CONFIRMATIONS = 4, LARGE_AS_ANY_FLOAT = 0x4B };

struct probe {
    const struct pass *pass;
    const struct step *step;
    const snapshot *before, *after;
};

/* The `size` bytes that lie next to a region's storage. */
struct edge {
    const struct region *region;
    bool is_past;
    size_t size;
};

/* Integers become zeros, since they may be indices. */
static void change_band(struct player *player, struct edge edge)
{
    const struct resource *storage = edge.region->memory->storage;
    const struct element_type *type = edge.region->type;
    uint8_t bytes[BAND];
    memset(bytes, type->size > 1 && !elements_are_real(type) ? 0 : LARGE_AS_ANY_FLOAT, edge.size);
    player_write(player, storage, edge.is_past ? (int64_t)storage->size : -(int64_t)edge.size,
                 edge.size, bytes);
}

/* Whether the output is another once those edges are changed. */
static bool depends_on(const struct probe *self, const struct edge *edges, size_t count)
{
    snapshot_restore(self->before);
    bounds_rearm(self->pass);
    for (size_t i = 0; i < count; i++)
        change_band(self->pass->player, edges[i]);
    player_run(self->pass->player, self->step);
    g_autoptr(snapshot) again = snapshot_take(self->pass, self->after->players);
    return !snapshot_equals(self->after, again);
}

/* Shortens the edge until it ends with the nearest element that matters. */
static void narrow(const struct probe *self, struct edge *edge)
{
    size_t unit = edge->region->type->size, low = 0, high = BAND / unit;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        edge->size = middle * unit;
        *(depends_on(self, edge, 1) ? &high : &low) = middle;
    }
    edge->size = high * unit;
}

/* A race would not follow the band every time. */
static bool is_confirmed(const struct probe *self, const struct edge *edge)
{
    for (int i = 0; i < CONFIRMATIONS; i++)
        if (depends_on(self, NULL, 0) || !depends_on(self, edge, 1))
            return false;
    return true;
}

/* Of its farthest byte, in the storage. */
static int64_t place_of(const struct edge *edge)
{
    return edge->is_past ? (int64_t)(edge->region->memory->storage->size + edge->size - 1)
                         : -(int64_t)edge->size;
}

static void try_edge(const struct probe *self, struct edge *edge)
{
    if (!depends_on(self, edge, 1))
        return;
    narrow(self, edge);
    if (is_confirmed(self, edge))
        bounds_report_read(self->pass, edge->region, place_of(edge));
}

void overreads_find(const struct pass *pass, const struct step *step, const snapshot *before,
                    const snapshot *after)
{
    struct probe self = {pass, step, before, after};
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    EACH_VAL(const struct region, region, pass->regions)
        for (int is_past = 0; is_past < 2; is_past++)
            if (bounds_has_bands(pass, region) &&
                bounds_nearest(pass, region->memory->storage, is_past) == region)
                g_array_append_vals(edges, &(struct edge){region, is_past, BAND}, 1);
    if (edges->len && depends_on(&self, (const void *)edges->data, edges->len))
        EACH_VAL(struct edge, edge, edges)
            try_edge(&self, edge);
    bounds_rearm(pass);
}
