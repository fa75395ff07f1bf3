/* What one process's builds really cost. Drivers put off compiling until the program asks for the
 * binary or a kernel, or first launches a kernel with some work-group size. */
#pragma once

#include "model/coverage.h"
#include "model/walk.h"

struct build_cost {
    const struct catalog *catalog;
    const struct build *build;
    uint64_t later_calls_ns;  /* in queries of its program, and in making its kernels */
    uint64_t first_launch_ns; /* in first launches of its kernels, with the devices idle */
};

struct build_costs;

struct build_costs *build_costs_new(const struct catalog *catalog);
void build_costs_add_call(struct build_costs *costs, const struct walk *walk,
                          const struct ocltrace_call *call);

/* Takes every finished command. Returns when it was being compiled: usually an empty span. */
struct span build_costs_add_work(struct build_costs *costs, const struct work *work);

/* Appends a struct build_cost for each build, and frees the rest. */
void build_costs_finish(struct build_costs *costs, GArray *results);

static inline uint64_t build_cost_total(const struct build_cost *cost)
{
    return cost->build->duration_ns + cost->later_calls_ns + cost->first_launch_ns;
}
