#include "model/time_split.h"

#include "model/warnings.h"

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
    if (walk->totals && walk->totals->run.calls) {
        first_ns = MIN(first_ns, walk->totals->run.first_ns);
        last_ns = MAX(last_ns, walk->totals->run.last_ns);
    }
    if (process->exited && !warnings_ends_early(process))
        last_ns = MAX(last_ns, process->exit_ns);
    return (struct span){warnings_starts_late(process) ? MIN(first_ns, last_ns) : process->start_ns,
                         last_ns};
}

struct time_split time_split_of_levels(const struct coverage_result *covered,
                                       bool has_untimed_kernel, uint64_t wall_ns)
{
    struct time_split split = {0};
    phases_read(covered, has_untimed_kernel, split.phase_ns);
    for (enum phase phase = 0; phase < PHASE_HOST; phase++)
        split.wall_ns += split.phase_ns[phase];
    split.phase_ns[PHASE_HOST] = MAX(wall_ns, split.wall_ns) - split.wall_ns;
    split.wall_ns += split.phase_ns[PHASE_HOST];
    return split;
}

struct span time_split_span(const struct walk *walk, const struct process_figures *figures,
                            struct span within)
{
    return span_overlap(recorded_span(walk, figures->phases.extent), within);
}

void time_split_credit(struct time_split *split, enum phase phase, uint64_t ns)
{
    /* The last is for a device that never rests: building a copy waits for all that it has. */
    static const enum phase donors[] = {PHASE_WAITS, PHASE_ENQUEUES, PHASE_OTHER_CALLS, PHASE_HOST,
                                        PHASE_TRACER};
    for (size_t i = 0; i < G_N_ELEMENTS(donors); i++) {
        uint64_t taken = MIN(ns, split->phase_ns[donors[i]]);
        split->phase_ns[donors[i]] -= taken;
        split->phase_ns[phase] += taken;
        ns -= taken;
    }
}

const char *time_split_word(enum phase phase)
{
    static const char *const words[PHASE_COUNT] = {"kernels", "transfers",   "tracer",
                                                   "builds",  "startup",     "enqueues",
                                                   "waits",   "other_calls", "host"};
    return words[phase];
}
