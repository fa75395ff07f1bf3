#include "cmd/audit/stretch.h"

#include "model/catalog.h"
#include "model/follow.h"
#include "output/units.h"
#include "output/words.h"

/* Beyond any time in a trace, and still safe to subtract. */
static const int64_t FARTHEST_NS = INT64_C(1) << 61;

struct stretch stretch_newest(const struct ocltrace *trace, uint64_t length_ns)
{
    struct stretch stretch = {MIN(length_ns, (uint64_t)FARTHEST_NS), .is_over = true};
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (catalog_is_own_process(process) || process->successor)
            continue;
        stretch.is_over &= process->exited;
        stretch.end_realtime_ns =
            MAX(stretch.end_realtime_ns, process->origin_realtime_ns + (uint64_t)process->exit_ns);
    }
    if (!stretch.is_over) {
        stretch.end_realtime_ns = follow_clock_ns(CLOCK_REALTIME);
        stretch.end_raw_ns = follow_clock_ns(CLOCK_MONOTONIC_RAW);
    }
    return stretch;
}

/* The wall clock is set and slewed over a long run, so it serves only where nothing else does. */
int64_t stretch_start_ns(const struct stretch *stretch, const struct ocltrace_process *process)
{
    if (!stretch)
        return INT64_MIN;
    int64_t end_ns = (int64_t)(!stretch->is_over && ocltrace_is_running(process)
                                   ? stretch->end_raw_ns - process->origin_raw_ns
                                   : stretch->end_realtime_ns - process->origin_realtime_ns);
    return CLAMP(end_ns, -FARTHEST_NS, FARTHEST_NS) - (int64_t)stretch->length_ns;
}

const char *stretch_phrase(const struct stretch *stretch)
{
    return stretch ? words_intern(" in the last %s%s", units_time(stretch->length_ns).text,
                                  stretch->is_over ? " before the program exited" : "")
                   : "";
}
