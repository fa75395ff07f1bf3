/* The summary's opening sentences. */
#include "cmd/summary/summary.h"

#include "model/bound.h"
#include "model/warnings.h"
#include "output/text.h"
#include "output/units.h"

#include <inttypes.h>

static const char *const cause_names[BOUND_COUNT] = {
    [BOUND_DEVICE] = "the device",       [BOUND_TRANSFERS] = "transfers",
    [BOUND_LAUNCH_RATE] = "launch rate", [BOUND_BUILDS] = "builds",
    [BOUND_STARTUP] = "start-up",        [BOUND_DRIVER] = "the driver",
    [BOUND_HOST] = "the host",
};

/* The one that did the most. */
static const struct ocltrace_process *main_process(const struct profile *profile)
{
    const struct process_row *busiest = profile->processes->pdata[0];
    for (guint i = 1; i < profile->processes->len; i++) {
        const struct process_row *row = profile->processes->pdata[i];
        if (row->calls > busiest->calls)
            busiest = row;
    }
    return busiest->process;
}

/* Nothing tells how long a call that never returned went on. */
static bool is_partial(const struct profile *profile)
{
    for (guint i = 0; i < profile->processes->len; i++) {
        const struct process_row *row = profile->processes->pdata[i];
        const struct ocltrace_process *process = row->process;
        if (warnings_lacks_calls(process) || row->open_calls->len)
            return true;
    }
    return false;
}

char *summary_subject(const struct profile *profile)
{
    if (!profile->processes->len)
        return g_strdup("No process.");
    const struct ocltrace_process *process = main_process(profile);
    guint others = profile->processes->len - 1;
    GString *text = g_string_new(*process->program ? process->program : "(unknown program)");
    if (others)
        g_string_append_printf(text, " and %s other %s", units_count(others).text,
                               text_plural(others, "process", "processes"));
    else
        g_string_append_printf(text, " (pid %" PRIu64 ")", process->pid);
    g_string_append_printf(text, ": %s%s, %s %s", units_time(profile->elapsed_ns).text,
                           is_partial(profile) ? " recorded" : "",
                           units_count(profile->call_count).text,
                           text_plural(profile->call_count, "call", "calls"));
    if (profile->launches)
        g_string_append_printf(text, ", %s %s", units_count(profile->launches).text,
                               text_plural(profile->launches, "launch", "launches"));
    return g_string_free(text, FALSE);
}

static void explain_device(GString *text, const struct profile *profile, const struct bound *bound)
{
    if (bound->from_waits) {
        g_string_append(text,
                        " waiting for it. Device times are missing, so kernels cannot be told "
                        "from transfers.");
        return;
    }
    g_string_append(text, " running kernels.");
    uint64_t total_ns = 0;
    for (guint i = 0; i < profile->devices->len; i++)
        total_ns += tally_estimate_ns(&((struct device_row *)profile->devices->pdata[i])->kernels);
    const struct command_row *top = profile->kernels->len > 1 ? profile->kernels->pdata[0] : NULL;
    if (top && tally_estimate_ns(&top->tally))
        g_string_append_printf(text, " The dearest is %s, with %s of the kernel time.", top->name,
                               units_share(tally_estimate_ns(&top->tally), total_ns).text);
}

static void explain_transfers(GString *text, const struct profile *profile)
{
    uint64_t bytes = 0, count = 0;
    for (guint i = 0; i < profile->transfers->len; i++) {
        const struct transfer_row *row = profile->transfers->pdata[i];
        if (profile_copied_nothing(row))
            continue;
        bytes += row->bytes;
        count += row->tally.count;
    }
    g_string_append_printf(text, " moving %s in %s %s, with no kernel running.",
                           units_bytes(bytes).text, units_count(count).text,
                           text_plural(count, "transfer", "transfers"));
}

static void explain_launch_rate(GString *text, const struct bound *bound)
{
    g_string_append_printf(text,
                           " getting %s short commands through the driver, %s each. Fewer and "
                           "larger launches, or fewer waits, would help.",
                           units_count(bound->commands).text,
                           units_time(bound->ns[BOUND_LAUNCH_RATE] / bound->commands).text);
}

static void explain_builds(GString *text, const struct profile *profile)
{
    uint64_t later_ns = 0, all_ns = 0;
    for (guint i = 0; i < profile->builds->len; i++) {
        const struct build_cost *cost = &g_array_index(profile->builds, struct build_cost, i);
        all_ns += build_cost_total(cost);
        later_ns += cost->later_calls_ns + cost->first_launch_ns;
    }
    g_string_append(text, " building programs.");
    if (later_ns > all_ns / 5)
        g_string_append_printf(text,
                               " The driver put off %s of its compiling until after the "
                               "build call.",
                               units_share(later_ns, all_ns).text);
}

static void explain_driver(GString *text, const struct profile *profile)
{
    const uint64_t *ns = profile->split.phase_ns;
    if (ns[PHASE_OTHER_CALLS] >= MAX(ns[PHASE_WAITS], ns[PHASE_ENQUEUES]))
        g_string_append(text, " in calls, mostly making and releasing memory and other objects.");
    else
        g_string_append_printf(text, " in calls, mostly %s, with no device known to be at work.",
                               ns[PHASE_WAITS] > ns[PHASE_ENQUEUES] ? "waits" : "enqueues");
}

static void explain_host(GString *text, const struct profile *profile)
{
    const struct call_row *dearest = NULL;
    for (guint i = 0; i < profile->calls->len && !dearest; i++)
        if (((const struct call_row *)profile->calls->pdata[i])->is_quick)
            dearest = profile->calls->pdata[i];
    if (dearest && dearest->total_ns > profile->split.phase_ns[PHASE_HOST] / 10)
        g_string_append_printf(text,
                               " in the program's own code and in small calls, above all %s (%s).",
                               dearest->name, units_time(dearest->total_ns).text);
    else
        g_string_append(text, " in the program's own code, with no device known to be at work.");
}

/* Continues "N% of the time was spent". */
static void explain(GString *text, const struct profile *profile, const struct bound *bound)
{
    switch (bound->kind) {
    case BOUND_DEVICE:
        explain_device(text, profile, bound);
        break;
    case BOUND_TRANSFERS:
        explain_transfers(text, profile);
        break;
    case BOUND_LAUNCH_RATE:
        explain_launch_rate(text, bound);
        break;
    case BOUND_BUILDS:
        explain_builds(text, profile);
        break;
    case BOUND_STARTUP:
        g_string_append(text, " loading drivers, finding devices and making contexts and queues.");
        break;
    case BOUND_DRIVER:
        explain_driver(text, profile);
        break;
    default:
        explain_host(text, profile);
    }
}

/* Says what the program did instead, and returns whether there is more to judge. */
static bool explain_idleness(GString *text, const struct profile *profile)
{
    bool made_context = false;
    for (guint i = 0; i < profile->processes->len; i++)
        made_context |= ((const struct process_row *)profile->processes->pdata[i])->made_context;
    if (!profile->call_count)
        g_string_append(text, "The trace holds no finished OpenCL call.");
    else if (is_partial(profile))
        g_string_append(text, "The recorded part of the run holds no kernel launch.");
    else if (profile->devices->len)
        g_string_append(text, "No kernel was launched.");
    else if (made_context || profile->builds->len)
        g_string_append(text,
                        "The program set OpenCL up, but launched no kernel and moved no data.");
    else
        g_string_append_printf(
            text,
            "The program only looked for platforms and devices, which took %s. It made no "
            "context and launched no kernel.",
            units_time(profile->split.phase_ns[PHASE_STARTUP]).text);
    return profile->call_count && (profile->devices->len || profile->builds->len);
}

char *summary_verdict(const struct profile *profile)
{
    GString *text = g_string_new(NULL);
    struct bound bound = bound_of(profile);
    if ((!profile->launches && !explain_idleness(text, profile)) || bound.kind == BOUND_NONE)
        return g_string_free(text, FALSE);

    uint64_t wall_ns = profile->split.wall_ns, ns = bound.ns[bound.kind];
    g_string_append_printf(text, "%sBound by %s: %s%s of the %stime (%s", text->len ? " " : "",
                           cause_names[bound.kind], profile->estimated_count ? "about " : "",
                           units_share(ns, wall_ns).text, is_partial(profile) ? "recorded " : "",
                           units_time(ns).text);
    if (profile->processes_in_split > 1)
        g_string_append_printf(text, ", over %zu processes", profile->processes_in_split);
    g_string_append(text, ") was spent");
    explain(text, profile, &bound);
    if (bound.runner_up != BOUND_NONE && bound.ns[bound.runner_up] >= ns / 2)
        g_string_append_printf(text, " Close behind: %s, with %s.", cause_names[bound.runner_up],
                               units_share(bound.ns[bound.runner_up], wall_ns).text);
    return g_string_free(text, FALSE);
}
