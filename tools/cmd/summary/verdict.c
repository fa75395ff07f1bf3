/* The summary's opening sentences. */
#include "cmd/summary/summary.h"

#include "model/bound.h"
#include "output/ending/story.h"
#include "output/words.h"

#include <inttypes.h>

enum { MOST_RIVALS = 100 };

static const char *tell_range(const struct time_range *range)
{
    if (!range)
        return "";
    return words_intern(
        ", from %s to %s",
        range->span.start_ns ? units_time((uint64_t)range->span.start_ns).text : "the start",
        range->span.end_ns < INT64_MAX ? units_time((uint64_t)range->span.end_ns).text : "the end");
}

const char *summary_subject(const struct profile *profile)
{
    if (!profile->processes->len)
        return "No process.";
    const struct process_row *busiest = profile->processes->pdata[0];
    EACH_PTR(const struct process_row, row, profile->processes)
        if (row->calls > busiest->calls)
            busiest = row;
    const struct ocltrace_process *process = busiest->process;
    guint others = profile->processes->len - 1;
    return words_intern(
        "%s %s%s: %s%s, %s%s", *process->program ? process->program : "(unknown program)",
        others ? words_intern("and %s", words_count(others, "other process"))
               : words_intern("(pid %" PRIu64 ")", process->pid),
        tell_range(profile->range), units_time(profile->elapsed_ns).text,
        profile->is_partial ? " recorded" : "", words_count(profile->call_count, "call"),
        profile->launches ? words_intern(", %s", words_count(profile->launches, "launch")) : "");
}

/* The first kernel, and those that may be above it for all that the errors tell. */
static GPtrArray *rivals_for_first(const GPtrArray *kernels)
{
    GPtrArray *names = g_ptr_array_new();
    const struct tally *first = &((const struct command_row *)kernels->pdata[0])->tally;
    EACH_PTR(const struct command_row, row, kernels) {
        uint64_t reach_ns =
            tally_estimate_ns(&row->tally) + tally_error_ns(&row->tally) + tally_error_ns(first);
        bool is_unsure = tally_is_estimate(first) || tally_is_estimate(&row->tally);
        if (names->len < MOST_RIVALS &&
            (&row->tally == first || (is_unsure && reach_ns > tally_estimate_ns(first))))
            words_add(names, row->name);
    }
    return names;
}

/* Each of these continues "N% of the time was spent". */
static const char *explain_device(const struct profile *profile, const struct bound *bound)
{
    if (bound->from_waits)
        return "waiting for it. Device times are missing, so kernels cannot be told from "
               "transfers.";
    struct tally all = profile_all_kernels(profile);
    const struct command_row *top = profile->kernels->len > 1 ? profile->kernels->pdata[0] : NULL;
    if (!top || !tally_estimate_ns(&top->tally))
        return "running kernels.";
    g_autoptr(GPtrArray) rivals = rivals_for_first(profile->kernels);
    if (rivals->len > 1)
        return words_intern(
            "running kernels. The times are too rough to tell which of %s is the most expensive.",
            words_join(rivals));
    return words_intern("running kernels. The most expensive is %s, with %s%s of the kernel time.",
                        summary_kernel_label(top), tally_is_estimate(&all) ? "about " : "",
                        units_share(tally_estimate_ns(&top->tally), tally_estimate_ns(&all)).text);
}

static const char *explain_transfers(const struct profile *profile)
{
    uint64_t bytes = 0, count = 0;
    EACH_PTR(const struct transfer_row, row, profile->transfers) {
        if (profile_copied_nothing(row))
            continue;
        bytes += row->bytes;
        count += row->tally.count;
    }
    return words_intern("moving %s in %s, with no kernel running.", units_bytes(bytes).text,
                        words_count(count, "transfer"));
}

static const char *explain_builds(const struct profile *profile)
{
    uint64_t later_ns = 0, all_ns = 0;
    EACH_PTR(const struct build_group, group, profile->build_groups.list) {
        all_ns += group->total_ns;
        later_ns += group->total_ns - group->own_ns;
    }
    if (later_ns <= all_ns / 5)
        return "building programs.";
    return words_intern("building programs. The driver put off %s of its compiling until after the "
                        "build call.",
                        units_share(later_ns, all_ns).text);
}

static const char *explain_driver(const uint64_t *ns)
{
    if (ns[PHASE_OTHER_CALLS] >= MAX(ns[PHASE_WAITS], ns[PHASE_ENQUEUES]))
        return "in calls, mostly making and releasing memory and other objects.";
    return words_intern("in calls, mostly %s, with no device known to be at work.",
                        ns[PHASE_WAITS] > ns[PHASE_ENQUEUES] ? "waits" : "enqueues");
}

static const char *explain_host(const struct profile *profile)
{
    EACH_PTR(const struct call_row, row, profile->calls)
        if (row->is_quick && row->total_ns > profile->split.phase_ns[PHASE_HOST] / 10)
            return words_intern("in the program's own code and in small calls, above all %s (%s).",
                                row->name, units_time(row->total_ns).text);
    return "in the program's own code, with no device known to be at work.";
}

static const char *explain(const struct profile *profile, const struct bound *bound)
{
    switch (bound->kind) {
    case BOUND_DEVICE:
        return explain_device(profile, bound);
    case BOUND_TRANSFERS:
        return explain_transfers(profile);
    case BOUND_LAUNCH_RATE:
        return words_intern("getting %s short commands through the driver, %s each.",
                            units_count(bound->commands).text,
                            units_time(bound->ns[BOUND_LAUNCH_RATE] / bound->commands).text);
    case BOUND_BUILDS:
        return explain_builds(profile);
    case BOUND_STARTUP:
        return "loading drivers, finding devices and making contexts and queues.";
    case BOUND_DRIVER:
        return explain_driver(profile->split.phase_ns);
    default:
        return explain_host(profile);
    }
}

/* What a program that launched nothing did instead. */
static const char *explain_idleness(const struct profile *profile)
{
    if (profile->range)
        return profile->is_partial ? "The recorded part of this stretch holds no kernel launch."
                                   : "No kernel was launched in this stretch.";
    if (!profile->call_count)
        return "The trace holds no finished OpenCL call.";
    if (profile->is_partial)
        return "The recorded part of the run holds no kernel launch.";
    if (profile->devices->len)
        return "No kernel was launched.";
    if (profile->made_context || profile->builds->len)
        return "The program set OpenCL up, but launched no kernel and moved no data.";
    return words_intern("The program only looked for platforms and devices, which took %s. It made "
                        "no context and launched no kernel.",
                        units_time(profile->split.phase_ns[PHASE_STARTUP]).text);
}

static const char *tell_ending(const struct profile *profile, const struct ending *sickest)
{
    if (profile->processes->len == 1)
        return story_of(sickest);
    size_t others = 0;
    EACH_PTR(const struct process_row, row, profile->processes)
        others += row->ending.kind != ENDING_PLAIN && &row->ending != sickest;
    return words_intern(
        "%s This is in %s, pid %" PRIu64 "%s.", story_of(sickest), sickest->process->program,
        sickest->process->pid,
        others ? words_intern("; %s crashed or hung too", words_count(others, "other process"))
               : "");
}

const char *summary_verdict(const struct profile *profile)
{
    const struct ending *sickest = profile_sickest(profile);
    if (sickest)
        return tell_ending(profile, sickest);
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();
    struct bound bound = bound_of(profile);
    if (!profile->launches)
        words_add(sentences, explain_idleness(profile));
    if (bound.kind == BOUND_NONE ||
        (!profile->devices->len && !profile->builds->len && !profile->range))
        return words_paragraph(sentences);

    uint64_t wall_ns = profile->split.wall_ns, ns = bound.ns[bound.kind];
    size_t processes = profile->processes_in_split;
    struct tally work = profile_all_work(profile);
    bool is_estimate = work.estimated_count || padding_matters(tally_doubt_ns(&work), ns);
    /* Where the loop's cause is another, it matters more than what set-up's consists of. */
    bool has_loop = profile->loop && (profile->launches || !profile->is_partial);
    enum bound_kind of_loop = has_loop ? bound_of_loop(profile->loop).kind : bound.kind;
    bool is_set_up =
        of_loop != bound.kind && (bound.kind == BOUND_BUILDS || bound.kind == BOUND_STARTUP);
    words_addf(sentences, "Bound by %s: %s%s of the %stime (%s%s)%s", bound_title(bound.kind),
               is_estimate ? "about " : "", units_share(ns, wall_ns).text,
               profile->is_partial ? "recorded " : "", units_time(ns).text,
               processes > 1 ? words_intern(", over %zu processes", processes) : "",
               is_set_up ? "." : words_intern(" was spent %s", explain(profile, &bound)));
    if (of_loop != bound.kind)
        words_addf(sentences, "The main loop is bound by %s.", bound_title(of_loop));
    else if (bound.runner_up != BOUND_NONE && bound.ns[bound.runner_up] >= ns / 2)
        words_addf(sentences, "Close behind: %s, with %s.", bound_title(bound.runner_up),
                   units_share(bound.ns[bound.runner_up], wall_ns).text);
    return words_paragraph(sentences);
}
