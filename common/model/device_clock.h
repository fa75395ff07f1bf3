/* Judges a device's stamps, and moves them onto the host's clock.
 *
 * Two things are known of every command: it was QUEUED within its enqueue call, and it had ended
 * when the library saw it finished. The clock keeps its offset for as long as that fits both, and
 * otherwise moves it as little as it can, so the order and spacing of commands survive. */
#pragma once

#include "common/model/work.h"

/* One instant on both clocks. */
struct clock_anchor {
    uint64_t stamp;
    int64_t ns;
};

/* Starts as zeros. */
struct device_clock {
    bool known;
    bool is_sharp; /* some command has left little doubt of the offset */
    struct clock_anchor latest, baseline;
    int64_t baseline_doubt_ns;
    uint64_t last_end; /* the stamp of the command that was placed last */
    double drift;      /* host nanoseconds a device nanosecond, less one */
};

/* Sets the work's stamps, or returns false if they cannot be true. */
bool device_clock_place(struct device_clock *clock, const struct ocltrace_process *process,
                        const struct ocltrace_times *times, int64_t seen_ns, struct work *work);
