/* The analyses that offer a next step. Every command that names the step takes it from here. */
#pragma once

#include "cmd/summary/sections.h"
#include "model/limits.h"
#include "model/symbols/idle.h"
#include "model/symbols/traffic.h"

struct advisers {
    struct profile *profile;
    struct limits *limits;
    struct idle *idle;
    struct traffic *traffic;
};

enum { ADVISERS_CONSUMERS = 4 };

/* They live in the pool. */
struct advisers advisers_new(struct pool *pool, struct ocltrace *trace, struct stacks *stacks,
                             bool by_size, bool with_bandwidth);

/* The profile's comes first. */
void advisers_consumers(const struct advisers *all, struct consumer consumers[ADVISERS_CONSUMERS]);

/* After the walk: a page of them, for sections_choose_step(). */
struct page advisers_finish(const struct advisers *all, FILE *out, size_t most_rows);
