/* What one process's builds really cost, with the compiling that drivers put off. */
#pragma once

#include "common/model/compiles.h"
#include "model/catalog.h"

struct build_cost {
    const struct catalog *catalog;
    const struct build *build;
    uint64_t later_calls_ns;  /* in queries of its program, and in making its kernels */
    uint64_t first_launch_ns; /* in first launches of its kernels, with the devices idle */
};

/* Appends a struct build_cost for each of the catalog's builds that began `within`. */
void build_costs_of(const struct catalog *catalog, struct compile_lists compiles,
                    struct span within, GArray *results);

static inline uint64_t build_cost_total(const struct build_cost *cost)
{
    return cost->build->duration_ns + cost->later_calls_ns + cost->first_launch_ns;
}
