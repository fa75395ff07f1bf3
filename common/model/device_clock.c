#include "common/model/device_clock.h"

#include "common/format/record.h"
#include "common/format/stamps.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    LEAST_SLACK_NS = 2000, /* GPUs stamp in steps of about a microsecond, whatever they claim */
    SHARP_DOUBT_NS = 100000,
    MOST_SLACK_NS = 20000000,
    SLOWEST_DRIFT = 50, /* two clocks differ by less than one part in so many */
};

#define CLAMP(value, least, most) MIN(MAX(value, least), most)

static int64_t stamp_difference(uint64_t later, uint64_t earlier)
{
    return CLAMP((int64_t)(later - earlier), -RECORD_LONGEST_NS, RECORD_LONGEST_NS);
}

static inline int64_t host_span(const struct device_clock *clock, uint64_t later, uint64_t earlier)
{
    int64_t span = stamp_difference(later, earlier);
    return clock->drift == 0 ? span : span + (int64_t)((double)span * clock->drift);
}

/* The most that the device's clock can have counted while the host watched the command. */
static uint64_t longest_possible(const struct work *work, int64_t seen_ns)
{
    uint64_t watched = (uint64_t)MAX(seen_ns - work->call_start_ns, 0);

    return watched + watched / SLOWEST_DRIFT +
           CLAMP(work->timer_resolution, LEAST_SLACK_NS, MOST_SLACK_NS);
}

/* Many drivers stamp with a system clock, which makes the offset exact from the start. */
static int64_t first_guess(struct device_clock *clock, const struct ocltrace_process *process,
                           uint64_t stamp, const struct work *work)
{
    const uint64_t origins[] = {process->origin_raw_ns, process->origin_realtime_ns};
    for (size_t i = 0; i < sizeof origins / sizeof *origins; i++) {
        int64_t ns = stamp_difference(stamp, origins[i]);
        clock->is_sharp = ns >= work->call_start_ns && ns <= work->call_end_ns;
        if (clock->is_sharp)
            return ns;
    }
    return work->call_start_ns;
}

/* A drift counts only once it is well beyond what the lengths of the two calls leave in doubt. */
static void measure_drift(struct device_clock *clock, const struct work *work)
{
    int64_t doubt_ns = work->call_end_ns - work->call_start_ns;
    if (!clock->baseline.stamp || doubt_ns < clock->baseline_doubt_ns / 4) {
        clock->baseline = clock->latest;
        clock->baseline_doubt_ns = doubt_ns;
    }
    int64_t span = stamp_difference(clock->latest.stamp, clock->baseline.stamp);
    int64_t excess = clock->latest.ns - clock->baseline.ns - span;
    if (llabs(excess) / 4 > doubt_ns + clock->baseline_doubt_ns &&
        llabs(excess) < span / SLOWEST_DRIFT)
        clock->drift = (double)excess / (double)span;
}

static int64_t predict(const struct device_clock *clock, uint64_t stamp, bool is_queued,
                       const struct work *work)
{
    int64_t elapsed = host_span(clock, stamp, clock->latest.stamp);
    int64_t ns = clock->latest.ns + elapsed;
    /* Some drivers stamp QUEUED late, so the call's end pulls no harder than a drift could. */
    if (is_queued && ns > work->call_end_ns)
        return MAX(work->call_end_ns, ns - llabs(elapsed) / SLOWEST_DRIFT);
    return ns;
}

bool device_clock_place(struct device_clock *clock, const struct ocltrace_process *process,
                        const struct ocltrace_times *times, int64_t seen_ns, struct work *work)
{
    uint64_t longest = longest_possible(work, seen_ns);
    if (!stamps_are_plausible(times->start, times->end) || times->end - times->start > longest)
        return false;
    bool has_queued =
        times->queued && times->queued <= times->start && times->end - times->queued <= longest;
    uint64_t first = has_queued ? times->queued : times->start;

    int64_t ns = clock->known ? predict(clock, first, has_queued, work)
                              : first_guess(clock, process, first, work);
    int64_t latest_ns = seen_ns - host_span(clock, times->end, first);
    ns = MAX(MIN(ns, latest_ns), work->call_start_ns);
    work->has_queued = has_queued;
    work->queued_ns = has_queued ? ns : work->call_start_ns;
    work->submit_ns = ns + host_span(clock, CLAMP(times->submit, first, times->start), first);
    work->start_ns = ns + host_span(clock, times->start + work->excess_ns, first);
    work->end_ns = ns + host_span(clock, times->end, first);
    work->duration_ns = times->end - times->start - work->excess_ns;
    clock->last_end = times->end;

    clock->known = true;
    clock->is_sharp |=
        MIN(latest_ns, has_queued ? work->call_end_ns : latest_ns) - work->call_start_ns <
        SHARP_DOUBT_NS;
    clock->latest = (struct clock_anchor){first, ns};
    if (has_queued && ns <= work->call_end_ns)
        measure_drift(clock, work);
    return true;
}
