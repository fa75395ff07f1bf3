#include "model/build_groups.h"

#include "trace/string_hash.h"

#include <inttypes.h>

struct build_groups build_groups_new(bool by_code)
{
    return (struct build_groups){by_code, g_ptr_array_new_with_free_func(g_free),
                                 g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL)};
}

void build_groups_clear(struct build_groups *groups)
{
    g_ptr_array_unref(groups->list);
    g_hash_table_unref(groups->by_key);
}

const struct build_group *build_groups_add(struct build_groups *groups,
                                           const struct build_cost *cost, const char *devices)
{
    const struct build *build = cost->build;
    /* A link has no code of its own, so its id stands in. */
    uint64_t code = groups->by_code && build->program ? build->program->blob : 0;
    char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %d %p %p %p", code,
                                groups->by_code && !code ? build->id : 0, build->status,
                                (const void *)build->step, (const void *)build->options,
                                (const void *)devices);
    struct build_group *group = g_hash_table_lookup(groups->by_key, key);
    if (!group) {
        group = g_memdup2(&(struct build_group){*cost, .devices = devices}, sizeof *group);
        g_ptr_array_add(groups->list, group);
    }
    g_hash_table_insert(groups->by_key, key, group);
    group->count += build->count;
    group->own_ns += build->duration_ns;
    group->later_calls_ns += cost->later_calls_ns;
    group->first_launch_ns += cost->first_launch_ns;
    group->total_ns += build_cost_total(cost);
    return group;
}
