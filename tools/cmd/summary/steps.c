/* Asks every analysis for its next step. */
#include "cmd/summary/idle_section.h"
#include "cmd/summary/limits_reasons.h"
#include "cmd/summary/needless_step.h"
#include "cmd/summary/sections.h"

void sections_choose_step(struct ocltrace *trace, struct page *page)
{
    limits_offer(page->limits, &page->step);
    idle_offer(page->profile, page->idle, &page->step);
    needless_offer(trace, page->profile, page->traffic, &page->step);
    next_step_finish(page->profile, &page->step);
}
