#include "cmd/summary/summary.h"
#include "trace/string_hash.h"

#include <inttypes.h>

static int compare_groups(const void *a, const void *b)
{
    uint64_t first = (*(struct build_group *const *)a)->total_ns;
    uint64_t second = (*(struct build_group *const *)b)->total_ns;
    return (first < second) - (first > second);
}

static char *build_key(const struct build *build)
{
    uint64_t code = build->program ? build->program->blob : 0;
    return g_strdup_printf("%" PRIu64 " %" PRIu64 " %d %p %p", code, code ? 0 : build->id,
                           build->status, (const void *)build->step, (const void *)build->options);
}

GPtrArray *summary_build_groups(const GArray *costs)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < costs->len; i++) {
        const struct build_cost *cost = &g_array_index(costs, struct build_cost, i);
        g_autofree char *key = build_key(cost->build);
        struct build_group *group = g_hash_table_lookup(by_key, key);
        if (!group) {
            group = g_new0(struct build_group, 1);
            group->first = cost;
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_key, g_steal_pointer(&key), group);
        }
        group->count++;
        group->own_ns += cost->build->duration_ns;
        group->later_calls_ns += cost->later_calls_ns;
        group->first_launch_ns += cost->first_launch_ns;
        group->total_ns += build_cost_total(cost);
    }
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}

char *summary_build_label(const struct build_cost *cost)
{
    const struct program *program = cost->build->program;
    GString *label = g_string_new(cost->kernel);
    if (cost->kernel_count > 1)
        g_string_append_printf(label, " +%u", cost->kernel_count - 1);
    if (!cost->kernel)
        g_string_printf(label, "program#%" PRIu64, program ? program->id : 0);
    if (!g_str_equal(cost->build->step, "build"))
        g_string_append_printf(label, " (%s)", cost->build->step);
    else if (program && !g_str_equal(program->origin, "source"))
        g_string_append_printf(label, " (%s)", program->origin);
    return g_string_free(label, FALSE);
}
