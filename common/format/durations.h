/* The sum of some calls' durations, in ticks or in nanoseconds. A duration of 0 was not measured.
 * Slow calls are, so those that were not are taken to be like the quick ones that were. */
#pragma once

#include <stdint.h>

/* Starts as zeros. */
struct durations {
    uint64_t count, unmeasured, measured_total, longest;
    uint64_t quick_count, quick_total;
};

enum { DURATIONS_LONGEST_QUICK = 2000 }; /* ticks */

/* `longest_quick` is that limit in the unit of the duration. */
static inline void durations_add_in(struct durations *sums, uint64_t duration,
                                    uint64_t longest_quick)
{
    sums->count++;
    if (!duration) {
        sums->unmeasured++;
        return;
    }
    sums->measured_total += duration;
    sums->longest = duration > sums->longest ? duration : sums->longest;
    if (duration <= longest_quick) {
        sums->quick_count++;
        sums->quick_total += duration;
    }
}

static inline void durations_add(struct durations *sums, uint64_t ticks)
{
    durations_add_in(sums, ticks, DURATIONS_LONGEST_QUICK);
}

/* A counter that moves in steps can give a measured call less than a nanosecond. It then gets one,
 * if there is room after `previous_ns`. */
static inline int64_t durations_measured_start(int64_t start_ns, int64_t end_ns,
                                               int64_t previous_ns)
{
    return start_ns < end_ns ? start_ns : end_ns - (previous_ns < end_ns);
}

static inline uint64_t durations_total(const struct durations *sums)
{
    double mean = sums->quick_count ? (double)sums->quick_total / (double)sums->quick_count : 0;
    return sums->measured_total + (uint64_t)(mean * (double)sums->unmeasured);
}
