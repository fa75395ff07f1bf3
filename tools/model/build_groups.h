/* Builds that have the same step, options and outcome, counted together. */
#pragma once

#include "common/containers/table.h"
#include "model/build_costs.h"

struct build_group {
    struct build_cost first;
    const char *devices;
    uint64_t count, own_ns, later_calls_ns, first_launch_ns, total_ns;

    /* Those that built a source for the same process and devices as the build before them. */
    uint64_t rebuilds, rebuilds_ns;
    struct build_cost latest;
};

struct build_groups {
    bool by_code;    /* a group's builds also have the same code */
    GPtrArray *list; /* of struct build_group */
    struct table by_key;
};

struct build_groups build_groups_new(bool by_code);
void build_groups_clear(struct build_groups *groups);

/* Whether the same code and options give the same result. IL has constants to set, and a compile
 * has headers. A binary is what a new context should get, so it is repeated only within one. */
bool build_is_repeatable(const struct build *build, bool in_one_context);

/* Returns the build's group. `devices` is interned; builds for which it differs stay apart. */
const struct build_group *build_groups_add(struct build_groups *groups,
                                           const struct build_cost *cost, const char *devices);
