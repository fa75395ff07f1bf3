#include "cmd/verify/snapshot.h"

#include "replay/isolated.h"
#include "replay/memory.h"

static uint8_t *read_later(struct player *player, const struct region *region)
{
    uint8_t *bytes = g_try_malloc(region->size);
    if (!bytes)
        isolated_fail("there is no room for %zu bytes in the host's memory", region->size);
    player_read_later(player, region->memory, (int64_t)region->offset, region->size, bytes);
    return bytes;
}

static void read_copies(snapshot *self, bool are_written)
{
    EACH_COPY(copy, self)
    {
        if (copy->first || !copy->region->size || copy->region->is_written != are_written)
            continue;
        copy->first = read_later(self->players[0], copy->region);
        copy->second = self->players[1] != self->players[0] &&
                               player_handle(self->players[1], copy->region->memory)
                           ? read_later(self->players[1], copy->region)
                           : copy->first;
    }
    player_finish(self->players[0]);
    player_finish(self->players[1]);
    EACH_COPY(copy, self)
    {
        if (copy->first && copy->first != copy->second &&
            memcmp(copy->first, copy->second, copy->region->size) == 0) {
            g_free(copy->second);
            copy->second = copy->first;
        }
    }
}

snapshot *snapshot_take(const struct pass *pass, struct player *const players[2])
{
    snapshot *self = g_malloc0(sizeof *self + pass->regions->len * sizeof *self->at);
    self->players = players;
    EACH_VAL(const struct region, region, pass->regions)
        self->at[self->count++].region = region;
    read_copies(self, true);
    return self;
}

void snapshot_complete(snapshot *self)
{
    read_copies(self, false);
}

bool snapshot_differs(const snapshot *self)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->at[i].first != self->at[i].second)
            return true;
    return false;
}

bool snapshot_equals(const snapshot *one, const snapshot *other)
{
    for (size_t i = 0; i < one->count; i++) {
        const struct copy *a = &one->at[i], *b = &other->at[i];
        if (a->first && b->first &&
            (memcmp(a->first, b->first, a->region->size) != 0 ||
             memcmp(a->second, b->second, a->region->size) != 0))
            return false;
    }
    return true;
}

static void put(struct player *player, const struct region *region, const uint8_t *bytes)
{
    player_write(player, region->memory, (int64_t)region->offset, region->size, bytes);
}

void snapshot_put(const snapshot *self, const struct copy *copy, const uint8_t *bytes)
{
    put(self->players[1], copy->region, bytes);
}

void snapshot_restore(const snapshot *self)
{
    for (const struct copy *copy = self->at; copy < self->at + self->count; copy++) {
        if (copy->first && copy->region->is_written && self->players[1] != self->players[0])
            put(self->players[0], copy->region, copy->first);
        if (copy->first && (copy->region->is_written || copy->first != copy->second))
            snapshot_put(self, copy, copy->second);
    }
}

void snapshot_align(const snapshot *self)
{
    for (const struct copy *copy = self->at; copy < self->at + self->count; copy++)
        if (copy->first != copy->second)
            snapshot_put(self, copy, copy->first);
}

void snapshot_free(snapshot *self)
{
    EACH_COPY(copy, self)
    {
        if (copy->second != copy->first)
            g_free(copy->second);
        g_free(copy->first);
    }
    g_free(self);
}
