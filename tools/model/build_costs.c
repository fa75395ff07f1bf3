#include "model/build_costs.h"

void build_costs_of(const struct catalog *catalog, struct compile_lists compiles,
                    struct span within, GArray *results)
{
    guint first = results->len;
    g_autoptr(GHashTable) costs = g_hash_table_new(NULL, NULL);
    g_array_set_size(results, first + catalog->builds->len);
    for (guint i = 0; i < catalog->builds->len; i++) {
        struct build_cost *cost = &g_array_index(results, struct build_cost, first + i);
        *cost = (struct build_cost){catalog, .build = catalog->builds->pdata[i]};
        g_hash_table_insert(costs, (void *)cost->build, cost);
    }
    EACH_ROW(const struct compile_calls, calls, &compiles.calls) {
        const struct program *program = catalog_program(catalog, calls->key.program_id);
        struct build_cost *cost = g_hash_table_lookup(
            costs, catalog_latest_build(program, calls->key.newest_build_id + 1));
        if (cost)
            cost->later_calls_ns += calls->ns;
    }
    EACH_ROW(const struct compile_stall, stall, &compiles.stalls) {
        const struct kernel *kernel = catalog_kernel(catalog, stall->kernel_id);
        struct build_cost *cost = kernel ? g_hash_table_lookup(costs, kernel->build) : NULL;
        if (cost && span_length(stall->span) >= COMPILES_SHORTEST_STALL_NS)
            cost->first_launch_ns += span_length(stall->span);
    }
    guint kept = first;
    for (guint i = first; i < results->len; i++)
        if (span_holds(within, g_array_index(results, struct build_cost, i).build->start_ns))
            g_array_index(results, struct build_cost, kept++) =
                g_array_index(results, struct build_cost, i);
    g_array_set_size(results, kept);
}
