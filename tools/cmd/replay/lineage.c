#include "cmd/replay/lineage.h"

#include "output/json.h"

#include <sys/param.h>

struct lineage {
    GArray *by_slot;
    GPtrArray *kernels;
    GHashTable *places; /* from each of those to its index plus one */
};

struct lineage *lineage_new(struct pool *pool)
{
    return POOL_NEW(pool, lineage,
                    POOL_KEEP(pool, g_array_new(FALSE, TRUE, sizeof(struct origin)), g_array_unref),
                    pool_list(pool), pool_table(pool, NULL, NULL));
}

static struct origin *at(struct lineage *self, const struct resource *memory)
{
    if (memory->slot >= self->by_slot->len)
        g_array_set_size(self->by_slot, memory->slot + 1);
    return &g_array_index(self->by_slot, struct origin, memory->slot);
}

/* Views of one storage may hold different types, so each has a last writer of its own. */
struct origin lineage_of(struct lineage *self, const struct resource *memory)
{
    struct origin origin = *at(self, at(self, memory)->kernel ? memory : memory->storage);
    memcpy(origin.upstream, at(self, memory->storage)->upstream, sizeof origin.upstream);
    if (memory->type == OBJECT_IMAGE)
        origin.type = elements_of_channel(memory->picture.format.image_channel_data_type);
    else if (!origin.type)
        origin.type = elements_bytes();
    return origin;
}

static void add_upstream(struct origin *to, const struct origin *from)
{
    for (size_t i = 0; i < sizeof to->upstream; i++)
        to->upstream[i] |= from->upstream[i];
}

static void put(struct lineage *self, const struct resource *memory, struct origin origin)
{
    add_upstream(&origin, at(self, memory->storage));
    *at(self, memory) = origin;
    *at(self, memory->storage) = origin;
}

bool lineage_may_write(struct player *player, const struct launch *launch, size_t argument)
{
    const struct launch_argument *given = launch->arguments[argument];
    return given->kind == LAUNCH_MEMORY && !(given->resource->flags & CL_MEM_READ_ONLY) &&
           !signature_at(player_signature(player, launch), argument)->is_read_only;
}

static void take_launch(struct lineage *self, struct player *player, const struct launch *launch)
{
    struct origin origin = {launch->name, .launch = launch->number};
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(self->places, launch->name));
    if (!place) {
        g_ptr_array_add(self->kernels, (void *)launch->name);
        g_hash_table_insert(self->places, (void *)launch->name,
                            GUINT_TO_POINTER(place = self->kernels->len));
    }
    if (place <= LINEAGE_MOST_KERNELS)
        origin.upstream[(place - 1) / 8] = (uint8_t)(1U << (place - 1) % 8);
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i]->kind == LAUNCH_MEMORY)
            add_upstream(&origin, at(self, launch->arguments[i]->resource->storage));
    for (size_t i = 0; i < launch->argument_count; i++) {
        if (!lineage_may_write(player, launch, i))
            continue;
        const struct signature_argument *declared =
            signature_at(player_signature(player, launch), i);
        origin.argument = i;
        origin.name = declared->name;
        origin.type = declared->element;
        put(self, launch->arguments[i]->resource, origin);
    }
}

static bool covers_storage(const struct memory_span *span)
{
    return span->is_exact && span->size == span->memory->storage->size;
}

void lineage_update(struct lineage *self, struct player *player, const struct step *step)
{
    const struct resource *written = step->writes.memory;
    if (step->made && resource_is_memory(step->made))
        *at(self, step->made) = (struct origin){0};
    if (step->launch)
        take_launch(self, player, step->launch);
    if (!written)
        return;
    struct origin source =
        step->reads.memory ? lineage_of(self, step->reads.memory) : (struct origin){0};
    /* What the host writes back through a map has the recorded values, so it too ends a trail. */
    if (covers_storage(&step->writes))
        *at(self, written->storage) = (struct origin){.type = at(self, written->storage)->type};
    if (source.kernel)
        put(self, written, source);
}

json_t *lineage_upstream_json(const struct lineage *self, const struct origin *origin)
{
    json_t *names = json_array();
    for (guint i = 0; i < MIN(self->kernels->len, LINEAGE_MOST_KERNELS); i++)
        if (isset(origin->upstream, i))
            json_array_append_new(names, output_json_text(self->kernels->pdata[i]));
    return names;
}
