#include "model/build_groups.h"

struct entry {
    struct build_group group; /* first, so that either pointer converts to the other */
    struct {
        uint64_t code, link, status, step, options, devices;
    } key;
};

struct build_groups build_groups_new(bool by_code)
{
    return (struct build_groups){by_code, g_ptr_array_new_with_free_func(g_free),
                                 TABLE_OF(struct entry, key)};
}

void build_groups_clear(struct build_groups *groups)
{
    g_ptr_array_unref(groups->list);
    table_clear(&groups->by_key, NULL);
}

bool build_is_repeatable(const struct build *build, bool in_one_context)
{
    return build->status == BUILD_SUCCESS && g_str_equal(build->step, "build") && build->program &&
           build->program->blob &&
           (in_one_context || g_str_equal(build->program->origin, "source"));
}

static bool is_same_place(const struct build_cost *a, const struct build_cost *b)
{
    const GArray *first = a->build->targets, *second = b->build->targets;
    bool is_same = a->catalog == b->catalog && first->len == second->len;
    for (guint i = 0; is_same && i < first->len; i++)
        is_same = g_array_index(first, struct build_target, i).device ==
                  g_array_index(second, struct build_target, i).device;
    return is_same;
}

static void count_rebuilds(struct build_group *group, const struct build_cost *cost)
{
    uint64_t count = cost->build->count;
    uint64_t rebuilds = count - !(group->count && is_same_place(&group->latest, cost));
    group->latest = *cost;
    if (rebuilds && build_is_repeatable(cost->build, false)) {
        group->rebuilds += rebuilds;
        group->rebuilds_ns += build_cost_total(cost) / count * rebuilds;
    }
}

const struct build_group *build_groups_add(struct build_groups *groups,
                                           const struct build_cost *cost, const char *devices)
{
    const struct build *build = cost->build;
    /* A link has no code of its own, so its id stands in. */
    uint64_t code = groups->by_code && build->program ? build->program->blob : 0;
    struct entry wanted = {{*cost, .devices = devices},
                           {code, groups->by_code && !code ? build->id : 0, build->status,
                            (uintptr_t)build->step, (uintptr_t)build->options, (uintptr_t)devices}};
    struct build_group *group = table_find(&groups->by_key, &wanted.key);
    if (!group) {
        group = g_memdup2(&wanted, sizeof wanted);
        g_ptr_array_add(groups->list, group);
        table_add(&groups->by_key, group);
    }
    if (groups->by_code && build->count)
        count_rebuilds(group, cost);
    group->count += build->count;
    group->own_ns += build->duration_ns;
    group->later_calls_ns += cost->later_calls_ns;
    group->first_launch_ns += cost->first_launch_ns;
    group->total_ns += build_cost_total(cost);
    return group;
}
