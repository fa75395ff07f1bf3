/* Builds that have the same step, options and outcome, counted together. */
#pragma once

#include "model/build_costs.h"

struct build_group {
    struct build_cost first;
    const char *devices;
    uint64_t count, own_ns, later_calls_ns, first_launch_ns, total_ns;
};

struct build_groups {
    bool by_code;    /* a group's builds also have the same code */
    GPtrArray *list; /* of struct build_group */
    GHashTable *by_key;
};

struct build_groups build_groups_new(bool by_code);
void build_groups_clear(struct build_groups *groups);

/* Returns the build's group. `devices` is interned; builds for which it differs stay apart. */
const struct build_group *build_groups_add(struct build_groups *groups,
                                           const struct build_cost *cost, const char *devices);
