#include "cmd/summary/steps.h"

#include "cmd/summary/idle_section.h"
#include "cmd/summary/limits_reasons.h"
#include "cmd/summary/needless_step.h"

struct advisers advisers_new(struct pool *pool, struct ocltrace *trace, struct stacks *stacks,
                             bool by_size, bool with_bandwidth)
{
    struct advisers all;
    all.profile = POOL_KEEP(pool, profile_new(trace, by_size), profile_free);
    all.limits = POOL_KEEP(pool, limits_new(trace, with_bandwidth), limits_free);
    all.idle = POOL_KEEP(pool, idle_new(stacks), idle_free);
    all.traffic = POOL_KEEP(pool, traffic_new(stacks), traffic_free);
    return all;
}

void advisers_consumers(const struct advisers *all, struct consumer consumers[ADVISERS_CONSUMERS])
{
    consumers[0] = profile_consumer(all->profile);
    consumers[1] = limits_consumer(all->limits);
    consumers[2] = idle_consumer(all->idle);
    consumers[3] = traffic_consumer(all->traffic);
}

struct page advisers_finish(const struct advisers *all, FILE *out, size_t most_rows)
{
    profile_finish(all->profile);
    limits_finish(all->limits, all->profile);
    idle_finish(all->idle);
    traffic_finish(all->traffic);
    return (struct page){out,
                         all->profile,
                         most_rows,
                         .limits = all->limits,
                         .idle = all->idle,
                         .traffic = all->traffic};
}

void sections_choose_step(struct ocltrace *trace, struct page *page)
{
    limits_offer(page->limits, &page->step);
    idle_offer(page->profile, page->idle, &page->step);
    needless_offer(trace, page->profile, page->traffic, &page->step);
    next_step_finish(page->profile, &page->step);
}
