#include "model/time_range.h"

/* Beyond any time in a trace, and still safe to add. */
static const int64_t FARTHEST_NS = INT64_C(1) << 61;

uint64_t time_range_zero(const struct ocltrace *trace)
{
    uint64_t earliest = UINT64_MAX;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (!catalog_is_own_process(process))
            earliest = MIN(earliest, process->origin_realtime_ns + (uint64_t)process->start_ns);
    }
    return earliest;
}

struct span time_range_of(const struct time_range *range, const struct ocltrace_process *process)
{
    if (!range)
        return TIME_RANGE_ALL;
    int64_t zero_ns = (int64_t)(range->zero_realtime_ns - process->origin_realtime_ns);
    zero_ns = CLAMP(zero_ns, -FARTHEST_NS, FARTHEST_NS);
    return (struct span){zero_ns + MIN(range->span.start_ns, FARTHEST_NS),
                         zero_ns + MIN(range->span.end_ns, FARTHEST_NS)};
}

struct filter {
    const struct time_range *range;
    struct consumer inner;
    struct span span;
};

static void begin(void *context, const struct walk *walk)
{
    struct filter *self = context;
    self->span = time_range_of(self->range, walk->process);
    if (self->inner.begin)
        self->inner.begin(self->inner.context, walk);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct filter *self = context;
    int64_t ns = event->kind == OCLTRACE_CALL ? event->call.start_ns : event->time_ns;
    if (self->inner.sees_outside_range || span_holds(self->span, ns))
        self->inner.event(self->inner.context, walk, event);
}

static void enqueued(void *context, const struct walk *walk, const struct work *work)
{
    struct filter *self = context;
    if (span_holds(self->span, work->call_start_ns))
        self->inner.enqueued(self->inner.context, walk, work);
}

static void finished(void *context, const struct walk *walk, const struct work *work)
{
    struct filter *self = context;
    if (span_holds(self->span, work->call_start_ns))
        self->inner.finished(self->inner.context, walk, work);
}

static void ended(void *context, const struct walk *walk, const struct work *work,
                  const struct ocltrace_event *times)
{
    struct filter *self = context;
    if (span_holds(self->span, work->call_start_ns))
        self->inner.ended(self->inner.context, walk, work, times);
}

static void end(void *context, const struct walk *walk)
{
    struct filter *self = context;
    self->inner.end(self->inner.context, walk);
}

static bool chooses(void *context, const struct ocltrace_function *function)
{
    struct filter *self = context;
    return self->inner.chooses(self->inner.context, function);
}

struct consumer time_range_filter(struct pool *pool, const struct time_range *range,
                                  struct consumer inner)
{
    if (!range)
        return inner;
    struct consumer outer = inner;
    outer.context = POOL_NEW(pool, filter, range, .inner = inner);
    outer.begin = begin;
    outer.event = inner.event ? take_event : NULL;
    outer.enqueued = inner.enqueued ? enqueued : NULL;
    outer.finished = inner.finished ? finished : NULL;
    outer.ended = inner.ended ? ended : NULL;
    outer.end = inner.end ? end : NULL;
    outer.chooses = inner.chooses ? chooses : NULL;
    outer.reads = READS_RECORDS;
    return outer;
}
