#include "model/time_split.h"

#include "model/warnings.h"

enum {
    /* The levels of the coverage are the phases, with one more, in place of PHASE_HOST. */
    LEVEL_BULK_CALLS = PHASE_ENQUEUES,
    BULK_BYTES = 64 << 10, /* from here on, a transfer's call is mostly the driver's own copying */
};

struct splitter {
    struct coverage *coverage;
    int64_t latest_ns;
    uint64_t overwritten_ns;
    bool has_untimed_kernel;
};

static unsigned level_of(enum phase phase)
{
    return phase + (phase >= PHASE_ENQUEUES);
}

static void add_span(struct splitter *splitter, enum phase phase, int64_t start_ns, int64_t end_ns)
{
    coverage_add(splitter->coverage, level_of(phase), start_ns, end_ns);
}

struct splitter *splitter_new(const struct ocltrace_process *process)
{
    return NEW(splitter, .coverage = coverage_new(process->start_ns),
               .latest_ns = process->start_ns);
}

/* PHASE_HOST stands for the quick and frequent calls, which are only counted. */
static enum phase phase_of(const struct ocltrace_function *function)
{
    bool creates = function->action == ACTION_CREATE;
    if (function->action == ACTION_WAIT)
        return PHASE_WAITS;
    if (function->action == ACTION_RETAIN)
        return PHASE_HOST;
    if (function->action == ACTION_RELEASE || function->action == ACTION_FREE)
        return PHASE_OTHER_CALLS;
    switch (function->api_class) {
    case CLASS_DEVICE:
        return PHASE_STARTUP;
    case CLASS_CONTEXT:
    case CLASS_QUEUE:
        return creates ? PHASE_STARTUP : PHASE_HOST;
    case CLASS_PROGRAM:
        return PHASE_BUILDS;
    case CLASS_KERNEL:
        return creates ? PHASE_BUILDS : PHASE_HOST;
    case CLASS_MEMORY:
        return creates ? PHASE_OTHER_CALLS : PHASE_HOST;
    case CLASS_LAUNCH:
    case CLASS_TRANSFER:
    case CLASS_SYNC:
        return PHASE_ENQUEUES;
    default:
        return PHASE_HOST;
    }
}

bool splitter_wants(const struct ocltrace_function *function)
{
    return phase_of(function) != PHASE_HOST;
}

static void add_call(struct splitter *splitter, const struct ocltrace_call *call)
{
    enum phase phase = phase_of(call->function);
    if (call->function->api_class == CLASS_TRANSFER && call->bytes >= BULK_BYTES)
        coverage_add(splitter->coverage, LEVEL_BULK_CALLS, call->start_ns, call->end_ns);
    else if (phase == PHASE_ENQUEUES && ocltrace_arg_by_role(call, ROLE_BLOCKING)->number)
        add_span(splitter, PHASE_WAITS, call->start_ns, call->end_ns);
    else if (phase != PHASE_HOST)
        add_span(splitter, phase, call->start_ns, call->end_ns);
}

void splitter_add_event(struct splitter *splitter, const struct ocltrace_event *event)
{
    if (event->kind == OCLTRACE_GAP)
        splitter->overwritten_ns += span_length((struct span){splitter->latest_ns, event->time_ns});
    splitter->latest_ns = MAX(splitter->latest_ns, event->time_ns);
    if (event->kind == OCLTRACE_CALL)
        add_call(splitter, &event->call);
}

void splitter_add_work(struct splitter *splitter, const struct work *work)
{
    if (work->kind == WORK_OTHER)
        return;
    enum phase phase = work->kind == WORK_TRANSFER ? PHASE_TRANSFERS : PHASE_KERNELS;
    if (work->outcome == WORK_TIMED)
        add_span(splitter, phase, work->start_ns, work->end_ns);
    else if (phase == PHASE_KERNELS && !work->group)
        splitter->has_untimed_kernel = true;
}

void splitter_add_compile(struct splitter *splitter, struct span span)
{
    add_span(splitter, PHASE_BUILDS, span.start_ns, span.end_ns);
}

/* A build with a callback goes on after its call has returned. */
static void add_background_builds(struct splitter *splitter, const struct catalog *catalog)
{
    EACH_PTR(const struct build, build, catalog->builds)
        if (build->asynchronous)
            add_span(splitter, PHASE_BUILDS, build->start_ns,
                     build->start_ns + (int64_t)build->duration_ns);
}

static struct span recorded_span(const struct walk *walk, struct span covered)
{
    const struct ocltrace_process *process = walk->process;
    int64_t first_ns = INT64_MAX, last_ns = covered.end_ns;
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (thread->calls) {
            first_ns = MIN(first_ns, thread->first_ns);
            last_ns = MAX(last_ns, thread->last_ns);
        }
        if (thread->in_call)
            last_ns = MAX(last_ns, thread->in_call_since_ns);
    }
    if (process->exited && !warnings_ends_early(process))
        last_ns = MAX(last_ns, process->exit_ns);
    return (struct span){warnings_starts_late(process) ? MIN(first_ns, last_ns) : process->start_ns,
                         last_ns};
}

struct time_split splitter_finish(struct splitter *splitter, const struct walk *walk,
                                  struct span *recorded)
{
    add_background_builds(splitter, walk->catalog);
    struct coverage_result covered = coverage_finish(splitter->coverage);
    *recorded = recorded_span(walk, covered.extent);

    struct time_split split = {0};
    for (enum phase phase = 0; phase < PHASE_HOST; phase++)
        split.phase_ns[phase] = covered.level_ns[level_of(phase)];
    /* Without the kernels' times, a long read may as well have been waiting for one of them. */
    split.phase_ns[splitter->has_untimed_kernel ? PHASE_WAITS : PHASE_TRANSFERS] +=
        covered.level_ns[LEVEL_BULK_CALLS];

    for (enum phase phase = 0; phase < PHASE_HOST; phase++)
        split.wall_ns += split.phase_ns[phase];
    uint64_t explained_ns = split.wall_ns + splitter->overwritten_ns;
    split.phase_ns[PHASE_HOST] = MAX(span_length(*recorded), explained_ns) - explained_ns;
    split.wall_ns += split.phase_ns[PHASE_HOST];
    g_free(splitter);
    return split;
}

void time_split_credit(struct time_split *split, enum phase phase, uint64_t ns)
{
    static const enum phase donors[] = {PHASE_WAITS, PHASE_ENQUEUES, PHASE_OTHER_CALLS, PHASE_HOST};
    for (size_t i = 0; i < G_N_ELEMENTS(donors); i++) {
        uint64_t taken = MIN(ns, split->phase_ns[donors[i]]);
        split->phase_ns[donors[i]] -= taken;
        split->phase_ns[phase] += taken;
        ns -= taken;
    }
}

const char *time_split_word(enum phase phase)
{
    static const char *const words[PHASE_COUNT] = {
        "kernels", "transfers", "builds", "startup", "enqueues", "waits", "other_calls", "host"};
    return words[phase];
}
