/* Gets each process's figures, from a walk or from its totals, and has them added to the profile.
 */
#include "common/format/durations.h"
#include "common/model/meter.h"
#include "model/loop/figures.h"
#include "model/profile.h"
#include "model/profile_figures.h"
#include "trace/events.h"

/* How much is read of a process that is otherwise known by its totals. */
enum { SAMPLE_COMMANDS = 2048, SAMPLE_EVENTS = 1 << 16, SAMPLE_STEP = 256 };

struct process_reading {
    struct meter *meter;
    struct span range;
    struct loop_finder finder;
    uint64_t commands; /* that the finder was given, which must follow each other */
    bool is_past_range;
    int64_t first_gap_ns;        /* when the records before it end, or INT64_MAX */
    struct process_row *sampled; /* the row of the totals, in a walk that only seeks its loop */
    const struct walk *of_totals;
    int64_t latest_ns;
    struct durations decoded[OCLTRACE_MAX_FUNCTIONS];
    uint64_t longest_quick_ns;
    uint64_t overwritten_ns; /* the gaps that a ring left, in a trace with no totals */
};

static void begin_process(void *context, const struct walk *walk)
{
    struct profile *profile = context;
    if (walk->totals)
        return;
    struct meter_limits limits = {profile->by_size ? SIZE_MAX : 0, SIZE_MAX, SIZE_MAX,
                                  profile->skips_busy_time};
    int64_t start_ns = walk->process->start_ns;
    profile->reading = NEW(process_reading, meter_new(start_ns, limits),
                           time_range_of(profile->range, walk->process), loop_finder_new(),
                           .first_gap_ns = INT64_MAX, .latest_ns = start_ns);
    profile->reading->longest_quick_ns =
        (uint64_t)ocltrace_duration_ns(walk->process, DURATIONS_LONGEST_QUICK);
    if (profile->range)
        meter_confine(profile->reading->meter, profile->reading->range);
    if (catalog_repeats_a_name(walk->catalog))
        EACH_PTR(const struct kernel, kernel, walk->catalog->kernels)
            meter_name_kernel(profile->reading->meter, kernel->id, kernel->name);
}

static bool wants(const struct ocltrace_function *function)
{
    return phases_of(function) != PHASE_HOST;
}

/* Some calls were decoded, and the reader tallied the others. It cannot do that for a stretch. */
static void count_calls(const struct profile *profile, const struct walk *walk, unsigned kind)
{
    struct process_reading *reading = profile->reading;
    const struct durations *decoded = &reading->decoded[kind];
    struct ocltrace_tally others =
        profile->range ? (struct ocltrace_tally){0} : ocltrace_tally(walk->events, kind);
    if (!decoded->count && !others.count)
        return;
    struct function_figures *figures = meter_function(reading->meter, kind);
    figures->count = decoded->count + others.count;
    figures->unmeasured =
        decoded->unmeasured + (others.count ? events_unmeasured(walk->events, kind) : 0);
    figures->total_ns = durations_total(decoded) + (uint64_t)others.total_ns;
    figures->longest_ns = MAX(decoded->longest, (uint64_t)others.longest_ns);
}

/* A polling loop that lies across an end of the stretch is shared out by its time. */
static void count_repeats(struct process_reading *reading, const struct ocltrace_event *event)
{
    const struct ocltrace_repeats *repeats = &event->repeats;
    struct span loop = {repeats->start_ns, event->time_ns + 1};
    double share =
        (double)span_length(span_overlap(loop, reading->range)) / (double)span_length(loop);
    struct durations *decoded = &reading->decoded[repeats->function->kind];
    uint64_t count = (uint64_t)MIN(share * (double)repeats->calls.count + 0.5, 1e18);
    if (!count)
        return;
    decoded->count += count;
    decoded->measured_total += (uint64_t)(share * (double)MAX(repeats->calls.total_ns, 0));
    decoded->longest = MAX(decoded->longest, (uint64_t)repeats->calls.longest_ns);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    const struct profile *profile = context;
    struct process_reading *reading = profile->reading;
    if (!reading)
        return;
    if (event->kind == OCLTRACE_GAP)
        reading->overwritten_ns += span_length(
            span_overlap((struct span){reading->latest_ns, event->time_ns}, reading->range));
    if (event->kind == OCLTRACE_GAP) {
        loop_finder_stop(&reading->finder);
        reading->first_gap_ns = MIN(reading->first_gap_ns, reading->latest_ns);
    }
    if (event->kind == OCLTRACE_REPEATS && profile->range)
        count_repeats(reading, event);
    reading->latest_ns = MAX(reading->latest_ns, event->time_ns);
    if (event->kind == OCLTRACE_OWN_TIME)
        meter_add_own_time(reading->meter,
                           (struct span){event->own_time.start_ns, event->own_time.end_ns});
    if (event->kind != OCLTRACE_CALL)
        return;
    const struct ocltrace_call *call = &event->call;
    meter_add_call(reading->meter, walk->objects, call);
    if (!span_holds(reading->range, call->start_ns))
        return;
    history_add_call(reading->finder.history, event);
    durations_add_in(&reading->decoded[call->function->kind],
                     (uint64_t)(call->end_ns - call->start_ns), reading->longest_quick_ns);
    meter_function(reading->meter, call->function->kind)->errors += call->failed;
}

static void take_enqueue(void *profile, const struct walk *walk, const struct work *work)
{
    struct process_reading *reading = ((struct profile *)profile)->reading;
    reading->is_past_range |= work->call_start_ns >= reading->range.end_ns;
    if (reading->is_past_range ||
        (!reading->commands && work->call_start_ns < reading->range.start_ns))
        return;
    reading->commands++;
    loop_finder_enqueued(&reading->finder, walk->call, work);
}

static void take_work(void *profile, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct process_reading *reading = ((struct profile *)profile)->reading;
    meter_add_work(reading->meter, work);
    if (reading->commands && span_holds(reading->range, work->call_start_ns))
        loop_finder_finished(&reading->finder, work);
}

static struct loop *find_loop(struct profile *profile, const struct walk *walk,
                              const struct figures *figures, struct span recorded,
                              const struct loop_rest *rest)
{
    struct process_reading *reading = profile->reading;
    loop_finder_stop(&reading->finder);
    return loop_new(profile->pool, &reading->finder,
                    (struct loop_setting){walk, meter_phases(reading->meter), figures, recorded,
                                          reading->overwritten_ns, rest});
}

static void end_reading(struct profile *profile)
{
    loop_finder_clear(&profile->reading->finder);
    meter_free(profile->reading->meter);
    g_clear_pointer(&profile->reading, g_free);
}

static void end_sample(void *context, const struct walk *walk)
{
    struct profile *profile = context;
    struct process_reading *reading = profile->reading;
    struct process_row *row = reading->sampled;
    struct loop_rest rest = {reading->of_totals, row->split, reading->first_gap_ns};
    row->loop = find_loop(profile, walk, meter_figures(reading->meter), row->recorded, &rest);
    end_reading(profile);
}

/* The totals know nothing of order, so the pattern comes from the first records that are left. */
static void sample_loop(struct profile *profile, const struct walk *of_totals,
                        struct process_row *row)
{
    const struct consumer consumer = {profile,           begin_process,       wants,
                                      take_event,        take_enqueue,        take_work,
                                      .end = end_sample, .skips_builds = true};
    struct walk *walk = walk_open(row->process, &consumer, 1);
    profile->reading->sampled = row;
    profile->reading->of_totals = of_totals;
    for (size_t events = 0; events < SAMPLE_EVENTS && profile->reading->commands < SAMPLE_COMMANDS;
         events += SAMPLE_STEP)
        walk_advance(walk, SAMPLE_STEP);
    walk_close(walk);
}

static void end_process(void *context, const struct walk *walk)
{
    struct profile *profile = context;
    struct process_reading *reading = profile->reading;
    if (!reading) {
        struct process_row *row = profile_add_figures(profile, walk, &walk->totals->figures, 0);
        if (!profile->skips_loops && row->commands > PATTERN_FEWEST_INTERVALS)
            sample_loop(profile, walk, row);
        return;
    }
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        if (ocltrace_function(walk->facts, kind))
            count_calls(profile, walk, kind);
    EACH_PTR(const struct build, build, walk->catalog->builds)
        if (build->asynchronous)
            meter_add_background_build(
                reading->meter,
                (struct span){build->start_ns, build->start_ns + (int64_t)build->duration_ns});
    const struct figures *figures = meter_figures(reading->meter);
    struct process_row *row = profile_add_figures(profile, walk, figures, reading->overwritten_ns);
    if (row)
        row->loop = find_loop(profile, walk, figures, row->recorded, NULL);
    end_reading(profile);
}

struct consumer profile_consumer(struct profile *profile)
{
    return (struct consumer){profile,
                             begin_process,
                             wants,
                             take_event,
                             profile->skips_loops ? NULL : take_enqueue,
                             take_work,
                             .end = end_process,
                             .wants_all = profile->range != NULL,
                             .reads = profile->range ? READS_RECORDS : READS_TOTALS};
}
