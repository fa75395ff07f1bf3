/* On NVIDIA's driver an event's START comes before the command's own, by several microseconds that
 * depend on what the GPU was doing. docs/timing.md has the figures. */
#pragma once

#include "common/model/work.h"

/* From here on, a GPU with nothing to do is slow to start again. */
enum { PADDING_PAUSE_NS = 200000 };

enum work_clock padding_clock_of(const char *platform_name);

/* Sets `excess_ns` and `doubt_ns`. `previous_end` is the device's latest END before, or 0. */
void padding_estimate(struct work *work, const struct ocltrace_times *times, uint64_t previous_end);

/* Whether a doubt is large enough for a time to be marked. */
static inline bool padding_matters(uint64_t doubt_ns, uint64_t ns)
{
    return doubt_ns > ns / 50;
}
