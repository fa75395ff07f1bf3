/* What the latest launch's memory holds under each of two players that take the same steps. */
#pragma once

#include "cmd/verify/pass.h"

struct copy {
    const struct region *region;
    uint8_t *first,
        *second; /* the same pointer if they are equal, and NULL if they were not read */
};

typedef struct snapshot {
    struct player *const *players;
    size_t count;
    struct copy at[]; /* one for each region */
} snapshot;

#define EACH_COPY(item, snapshot) \
    for (struct copy *item = (snapshot)->at; item < (snapshot)->at + (snapshot)->count; item++)

/* Reads the regions that the launch may write. */
snapshot *snapshot_take(const struct pass *pass, struct player *const players[2]);

/* Reads the others too, which are the same before the launch and after it. */
void snapshot_complete(snapshot *self);

bool snapshot_differs(const snapshot *self);

/* For two of the same launch. */
bool snapshot_equals(const snapshot *one, const snapshot *other);

/* Gives each player its own again. */
void snapshot_restore(const snapshot *self);

/* Gives the second player these bytes for the copy's region. */
void snapshot_put(const snapshot *self, const struct copy *copy, const uint8_t *bytes);

/* Gives the second player the first's wherever they differ. */
void snapshot_align(const snapshot *self);

void snapshot_free(snapshot *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(snapshot, snapshot_free)
