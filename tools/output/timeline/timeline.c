#include "output/timeline/timeline.h"

#include "common/containers/wide.h"
#include "model/time_range.h"
#include "model/warnings.h"
#include "output/demangle.h"
#include "output/safe.h"
#include "output/timeline/details.h"
#include "output/timeline/tracks.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum {
    BEYOND_PIDS = 10000000, /* Linux's pids end at 4,194,304 */
    LINK_COMMAND_BITS = 40,
    RECENT_KERNELS = 128,
};

/* What lasts for one process. */
struct current {
    struct pool *pool;
    struct timeline_process process;
    struct tracks *tracks;
    struct details *details;
    const struct label *function_names[OCLTRACE_MAX_FUNCTIONS];
    struct kernel_name {
        const struct kernel *kernel;
        const struct label *label;
    } kernel_names[RECENT_KERNELS];
    uint64_t memory_bytes;
    int64_t latest_ns;
};

struct timeline {
    struct pool *pool;
    struct timeline_sink sink;
    struct span window;
    uint64_t zero_realtime_ns;
    struct machines *machines;
    struct labels labels;
    const struct label *categories[SLICE_KIND_COUNT];
    GHashTable *pids;
    unsigned process_count, track_count;
    struct current current;
};

GArray *timeline_warnings(const struct ocltrace *trace)
{
    GArray *warnings = warnings_of(trace);
    bool has_hosts = false;
    for (size_t i = 1; i < ocltrace_process_count(trace); i++)
        has_hosts |=
            !g_str_equal(ocltrace_process(trace, i)->host, ocltrace_process(trace, 0)->host);
    if (has_hosts)
        warnings_add(
            warnings, "clocks",
            "processes line up by the wall clock, so only as well as their hosts' clocks agree");
    return warnings;
}

static char *name_process(const struct timeline *timeline, const struct ocltrace_process *process)
{
    g_autoptr(GString) name = g_string_new(*process->program ? process->program : "unknown");
    if (process->rank >= 0)
        g_string_append_printf(name, ", rank %" PRId64, process->rank);
    if (timeline->machines->list->len > 1)
        g_string_append_printf(name, " on %s", process->host);
    return safe_copy(name->str, SAFE_LINE);
}

static void begin(void *context, const struct walk *walk)
{
    struct timeline *timeline = context;
    struct current *current = &timeline->current;
    const struct ocltrace_process *process = walk->process;
    unsigned number = ++timeline->process_count;
    bool keeps_pid = process->pid > 0 && process->pid < BEYOND_PIDS &&
                     g_hash_table_add(timeline->pids, GSIZE_TO_POINTER(process->pid));
    struct pool *pool = pool_new();
    *current = (struct current){
        .pool = pool,
        .process = {.walk = walk,
                    .machines = timeline->machines,
                    .number = number,
                    .pid = keeps_pid ? (uint32_t)process->pid : BEYOND_PIDS + number,
                    .name = pool_keep(pool, name_process(timeline, process), g_free),
                    .offset_ns =
                        (int64_t)(process->origin_realtime_ns - timeline->zero_realtime_ns)},
        .tracks = tracks_new(pool, &current->process, &timeline->sink, &timeline->track_count),
        .details = details_new(pool, walk, &timeline->labels, timeline->sink.wants_json),
    };
    if (timeline->sink.process)
        timeline->sink.process(timeline->sink.context, &current->process);
}

/* Fills in the slice's times. Returns false if it lies outside the window. */
static bool place(struct timeline *timeline, struct slice *slice, int64_t start_ns, int64_t end_ns)
{
    struct current *current = &timeline->current;
    current->latest_ns = MAX(current->latest_ns, end_ns);
    slice->start_ns = timeline_time(&current->process, start_ns);
    slice->end_ns = MAX(timeline_time(&current->process, end_ns), slice->start_ns);
    return slice->end_ns >= timeline->window.start_ns && slice->start_ns <= timeline->window.end_ns;
}

static void emit(struct timeline *timeline, struct slice *slice)
{
    slice->category = timeline->categories[slice->kind];
    slice->details = timeline->current.details;
    timeline->sink.slice(timeline->sink.context, slice);
}

static const struct label *name_function(struct timeline *timeline,
                                         const struct ocltrace_function *function)
{
    const struct label **name = &timeline->current.function_names[function->kind];
    if (!*name)
        *name = labels_get(&timeline->labels, function->name);
    return *name;
}

static const struct label *name_kernel(struct timeline *timeline, const struct kernel *kernel)
{
    struct kernel_name *recent = &timeline->current.kernel_names[kernel->id % RECENT_KERNELS];
    if (recent->kernel != kernel)
        *recent = (struct kernel_name){
            kernel, labels_get(&timeline->labels,
                               timeline->sink.demangles ? demangle(kernel->name) : kernel->name)};
    return recent->label;
}

static uint64_t link_of(const struct timeline *timeline, uint64_t command)
{
    uint64_t earlier_processes = timeline->current.process.number - 1;
    return command ? (earlier_processes << LINK_COMMAND_BITS) + command : 0;
}

static void follow_memory(struct timeline *timeline, uint64_t bytes, const struct slice *cause)
{
    struct current *current = &timeline->current;
    if (bytes == current->memory_bytes || !timeline->sink.memory)
        return;
    current->memory_bytes = bytes;
    timeline->sink.memory(timeline->sink.context, tracks_for_memory(current->tracks), cause->end_ns,
                          bytes);
}

/* It lies a nanosecond inside its bounds, so that viewers cannot confuse its end with a call's. */
static void take_own_time(struct timeline *timeline, const struct ocltrace_event *event)
{
    struct slice slice = {
        .kind = SLICE_OWN_TIME, .outcome = "", .has_duration = true, .event = event};
    if (!place(timeline, &slice, event->own_time.start_ns + 1, event->own_time.end_ns - 1))
        return;
    slice.duration_ns = slice.end_ns - slice.start_ns;
    slice.name = labels_get(&timeline->labels, "ocltrace");
    slice.track = tracks_for_thread(timeline->current.tracks, event->thread);
    emit(timeline, &slice);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct timeline *timeline = context;
    if (event->kind == OCLTRACE_OWN_TIME)
        take_own_time(timeline, event);
    if (event->kind == OCLTRACE_OWN_TIME || event->kind == OCLTRACE_TIMES)
        return;
    bool is_call = event->kind == OCLTRACE_CALL;
    struct slice slice;
    WIDE_CLEAR(&slice);
    slice.kind = is_call ? SLICE_CALL : SLICE_MARK;
    slice.outcome = "";
    slice.event = event;
    if (!place(timeline, &slice, is_call ? event->call.start_ns : event->time_ns,
               is_call ? event->call.end_ns : event->time_ns))
        return;
    if (is_call) {
        slice.name = name_function(timeline, event->call.function);
        slice.link = event->call.failed ? 0 : link_of(timeline, event->call.command);
        slice.outcome = event->call.failed ? "failed" : "ok";
        slice.status = event->call.status;
        slice.has_failed = event->call.failed;
        slice.has_duration = event->call.end_ns > event->call.start_ns;
        slice.duration_ns = slice.end_ns - slice.start_ns;
    } else {
        slice.name =
            labels_get(&timeline->labels, event->kind == OCLTRACE_NOTE      ? event->note.name
                                          : event->kind == OCLTRACE_REPEATS ? "repeated calls"
                                                                            : "missing calls");
    }
    slice.track = tracks_for_thread(timeline->current.tracks, event->thread);
    emit(timeline, &slice);
    follow_memory(timeline, walk->memory_bytes, &slice);
}

static void take_work(void *context, const struct walk *walk, const struct work *work)
{
    static const enum slice_kind kinds[] = {[WORK_KERNEL] = SLICE_KERNEL,
                                            [WORK_REPLAY] = SLICE_COMMAND_BUFFER,
                                            [WORK_TRANSFER] = SLICE_TRANSFER,
                                            [WORK_OTHER] = SLICE_COMMAND};
    struct timeline *timeline = context;
    bool is_timed = work->outcome == WORK_TIMED;
    bool went_wrong = work->outcome == WORK_FAILED || work->outcome == WORK_UNFINISHED;
    struct slice slice = {.kind = kinds[work->kind],
                          .outcome = work_outcome_word(work->outcome),
                          .status = work->status,
                          .has_failed = work->outcome == WORK_FAILED,
                          .has_duration = is_timed,
                          .duration_ns = (int64_t)work->duration_ns,
                          .work = work};
    (void)walk;
    if (!(is_timed || went_wrong || timeline->sink.wants_untimed) ||
        !place(timeline, &slice, is_timed ? work->start_ns : work->call_end_ns,
               is_timed ? work->end_ns : work->call_end_ns))
        return;
    slice.name = work->kernel ? name_kernel(timeline, work->kernel)
                              : name_function(timeline, work->function);
    if (timeline_time(&timeline->current.process, work->call_end_ns) >= timeline->window.start_ns)
        slice.link = link_of(timeline, work->id);
    slice.track = tracks_for_command(timeline->current.tracks, work,
                                     (struct span){slice.start_ns, slice.end_ns});
    emit(timeline, &slice);
}

/* A call that never returned lasts for as long as anything is known of its process. */
static void add_open_calls(struct timeline *timeline, const struct walk *walk)
{
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        struct slice slice = {.kind = SLICE_CALL, .outcome = "unfinished"};
        if (!thread->in_call || !place(timeline, &slice, thread->in_call_since_ns,
                                       MAX(timeline->current.latest_ns, walk->process->seen_ns)))
            continue;
        slice.name = name_function(timeline, thread->in_call);
        slice.track = tracks_for_thread(timeline->current.tracks, thread);
        emit(timeline, &slice);
    }
}

static void end(void *context, const struct walk *walk)
{
    struct timeline *timeline = context;
    struct current *current = &timeline->current;
    add_open_calls(timeline, walk);
    struct slice ending;
    int64_t exit_ns = MAX(walk->process->exit_ns, current->latest_ns);
    if (walk->process->complete && place(timeline, &ending, exit_ns, exit_ns))
        follow_memory(timeline, 0, &ending);
    pool_free(current->pool);
}

struct timeline *timeline_new(const struct ocltrace *trace, const struct timeline_sink *sink,
                              struct span window)
{
    static const char *const categories[SLICE_KIND_COUNT] = {
        [SLICE_CALL] = "call",         [SLICE_KERNEL] = "kernel",
        [SLICE_TRANSFER] = "transfer", [SLICE_COMMAND_BUFFER] = "command-buffer",
        [SLICE_COMMAND] = "command",   [SLICE_MARK] = "mark",
        [SLICE_OWN_TIME] = "own-time",
    };
    struct pool *pool = pool_new();
    struct labels labels = {pool, pool_table(pool, string_hash, g_str_equal), sink->label,
                            sink->context};
    struct timeline *timeline =
        POOL_NEW(pool, timeline, pool, *sink, window, time_range_zero(trace),
                 POOL_KEEP(pool, machines_new(trace), machines_free), labels,
                 .pids = pool_table(pool, NULL, NULL));
    for (size_t kind = 0; kind < SLICE_KIND_COUNT; kind++)
        timeline->categories[kind] = labels_get(&timeline->labels, categories[kind]);
    return timeline;
}

struct consumer timeline_consumer(struct timeline *timeline)
{
    return (struct consumer){.context = timeline,
                             .begin = begin,
                             .wants_all = true,
                             .skips_builds = !timeline->sink.wants_builds,
                             .event = take_event,
                             .finished = take_work,
                             .end = end};
}

void timeline_free(struct timeline *timeline)
{
    pool_free(timeline->pool);
}
