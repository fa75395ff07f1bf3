/* Where the contents of each memory come from, as a replay goes on. */
#pragma once

#include "replay/player.h"

enum { LINEAGE_MOST_KERNELS = 1024 };

struct origin {
    const char *kernel; /* the last that may have written it, or NULL */
    uint64_t launch;
    size_t argument;
    const char *name;                /* of that argument */
    const struct element_type *type; /* never NULL */
    /* A bit for each kernel whose output may have reached it, by any path. */
    uint8_t upstream[LINEAGE_MOST_KERNELS / 8];
};

struct lineage *lineage_new(struct pool *pool);

/* After the player has run the step. */
void lineage_update(struct lineage *self, struct player *player, const struct step *step);

struct origin lineage_of(struct lineage *self, const struct resource *memory);

/* The names of those bits, in order of first launch. */
json_t *lineage_upstream_json(const struct lineage *self, const struct origin *origin);

/* Whether a launch may write that argument's memory. */
bool lineage_may_write(struct player *player, const struct launch *launch, size_t argument);
