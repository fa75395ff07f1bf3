#include "cmd/verify/batch.h"

#include "replay/memory.h"
#include "replay/player.h"
#include "trace/containers.h"

enum { ROOM_BYTES = 2 << 20, MOST_ENTRIES = 2048, ALIGNMENT = 64 };

struct entry {
    player_looker *take;
    void (*act)(void *context);
    void *context;
    const uint8_t *bytes;
    size_t at, size;
};

struct batch {
    struct player *player;
    GArray *entries;
    uint8_t *room;
    size_t used;
};

struct batch *batch_new(struct player *player)
{
    return NEW(batch, player, g_array_new(FALSE, FALSE, sizeof(struct entry)),
               .room = g_malloc(ROOM_BYTES));
}

void batch_finish(struct batch *batch)
{
    player_finish(batch->player);
    EACH_VAL(const struct entry, entry, batch->entries) {
        if (entry->take)
            entry->take(entry->context, entry->bytes, entry->at, entry->size);
        else
            entry->act(entry->context);
    }
    g_array_set_size(batch->entries, 0);
    batch->used = 0;
}

static void add(struct batch *batch, struct entry entry)
{
    g_array_append_val(batch->entries, entry);
    if (batch->entries->len >= MOST_ENTRIES)
        batch_finish(batch);
}

void batch_read(struct batch *batch, const struct resource *memory, int64_t offset, size_t size,
                player_looker *take, void *context)
{
    if (memory->type == OBJECT_IMAGE && size > ROOM_BYTES) {
        g_autofree uint8_t *whole = g_malloc(size);
        batch_finish(batch);
        player_read(batch->player, memory, 0, size, whole);
        take(context, whole, 0, size);
        return;
    }
    for (size_t at = 0; at < size; at += ROOM_BYTES) {
        size_t piece = MIN(size - at, ROOM_BYTES);
        if (piece > ROOM_BYTES - batch->used)
            batch_finish(batch);
        uint8_t *bytes = batch->room + batch->used;
        batch->used += (piece + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        player_read_later(batch->player, memory, offset + (int64_t)at, piece, bytes);
        add(batch, (struct entry){take, NULL, context, bytes, at, piece});
    }
}

void batch_then(struct batch *batch, void (*act)(void *context), void *context)
{
    add(batch, (struct entry){.act = act, .context = context});
}
