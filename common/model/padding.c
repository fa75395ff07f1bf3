#include "common/model/padding.h"

#include "common/api/vendors.h"

#include <string.h>
#include <sys/param.h>

enum {
    BACKLOG_NS = 8000, /* from SUBMIT to START; a waiting GPU takes 4 to 6 us */
    LEAST_NS = 2400,
};

static const struct padding {
    uint64_t usual_ns, most_ns;
} BEHIND_OTHERS = {3000, 6000}, AWAITED = {5000, 10000}, AFTER_PAUSE = {12000, 25000};

enum work_clock padding_clock_of(const char *platform_name)
{
    return strcmp(platform_name, VENDORS_NVIDIA) == 0 ? TIMED_BY_PADDED_EVENT : TIMED_BY_EVENT;
}

void padding_estimate(struct work *work, const struct ocltrace_times *times, uint64_t previous_end)
{
    uint64_t ns = times->end - times->start;
    struct padding padding = AWAITED;
    if (work->follows_pause && (int64_t)(times->start - previous_end) > PADDING_PAUSE_NS)
        padding = AFTER_PAUSE;
    else if (times->start - times->submit > BACKLOG_NS)
        padding = BEHIND_OTHERS;
    /* A lone event among commands that have none is less regular. */
    if (work->period > 1)
        padding.most_ns = MAX(padding.most_ns, AWAITED.most_ns);
    /* Events of small transfers often last under 2 us in all, so nothing is sure to be padding. */
    if (work->kind == WORK_TRANSFER || work->kind == WORK_OTHER || ns < LEAST_NS)
        padding.usual_ns = 0;

    uint64_t excess_ns = MIN(padding.usual_ns, ns - ns / 8);
    uint64_t least_ns = MIN(LEAST_NS, excess_ns);
    work->excess_ns = excess_ns;
    work->doubt_ns = MAX(excess_ns - least_ns, MIN(padding.most_ns, ns) - excess_ns);
}
