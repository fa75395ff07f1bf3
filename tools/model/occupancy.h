/* How much of a device one launch can fill, and what stands in the way. */
#pragma once

#include "model/catalog.h"

enum limiter {
    LIMITER_NONE, /* nothing that is known */
    LIMITER_LAUNCH,
    LIMITER_REGISTERS,
    LIMITER_LOCAL_MEMORY,
    LIMITER_WORK_GROUP,
};

/* A launch's work-items. `group` is 0 if the driver chose, in a way that is not known. */
struct geometry {
    uint64_t items, group;
};

struct occupancy {
    uint64_t idle_units;      /* compute units that get no work-group */
    uint64_t groups_per_unit; /* that can be resident at once, or 0 */
    enum limiter limiter;

    /* Where the architecture is known, and otherwise 0. */
    uint64_t warps, most_warps; /* resident at once, on the whole device */
    uint64_t most_items;
    bool is_bound; /* something that is not known may lower `warps` */
};

/* What one work-group needs. */
struct needs {
    uint64_t registers; /* of each work-item, or 0 if that is not known */
    uint64_t local_memory;
    bool knows_local_memory;
};

/* `use` may be NULL. The items are 0 if the sizes make no sense. */
struct geometry occupancy_geometry(const struct device *device, const struct kernel_use *use,
                                   const struct work_size *size);

struct occupancy occupancy_of(const struct device *device, struct geometry geometry,
                              struct needs needs);

/* A local size for the first dimension, with 1 in the others, that has no idle lanes and spreads
 * the launch over the device. It is 0 if there is none, or the kernel is tied to its size. */
uint64_t occupancy_better_group(const struct device *device, const struct kernel_use *use,
                                const struct work_size *size);

/* NVIDIA's driver gives every kernel a few bytes. */
static inline bool occupancy_uses_local_memory(const struct kernel_use *use)
{
    return use->local_memory > 8;
}

static inline uint64_t occupancy_groups(struct geometry geometry)
{
    return geometry.group ? (geometry.items + geometry.group - 1) / geometry.group : 0;
}

const char *occupancy_limiter_word(enum limiter limiter); /* "local-memory"; NULL for none */
