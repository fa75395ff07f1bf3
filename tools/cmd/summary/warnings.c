#include "cmd/summary/summary.h"

#include "model/bound.h"
#include "output/ending/story.h"
#include "output/text.h"
#include "output/words.h"
#include "trace/process.h"

#include <inttypes.h>

enum { MOST_NAMED = 8 };

static const double NOTABLE_IMBALANCE = 0.1;

static void append_open_calls(GString *text, const struct profile *profile,
                              const struct process_row *row, const char *verb)
{
    EACH_FIRST(const struct open_call, call, row->open_calls, MOST_NAMED)
        g_string_append_printf(
            text, " Thread %u %s in %s, entered at %s.", call->thread, verb, call->function,
            summary_instant(profile, row->process, profile_open_call_ns(row, call)).text);
    if (row->open_calls->len > MOST_NAMED)
        g_string_append_printf(text, " Further threads in calls: %u.",
                               row->open_calls->len - MOST_NAMED);
}

static void add_exit(GArray *warnings, const struct profile *profile, const struct process_row *row)
{
    const struct ocltrace_process *process = row->process;
    bool is_running = !process->complete && process_is_alive(process);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s (pid %" PRIu64 ") %s.", process->program, process->pid,
                    is_running        ? "is still running"
                    : process->signal ? words_intern("did not exit normally: it was killed by %s",
                                                     words_signal(process->signal))
                    : story_departure(process) ? story_departure(process)
                    : process->complete        ? "ended in the middle of a call"
                                        : "did not exit normally: it crashed, was killed, or "
                                          "called _exit or exec");
    append_open_calls(text, profile, row, is_running ? "is" : "was");
    if (!row->open_calls->len && !is_running && !process->damaged && !process->lost_calls)
        g_string_append(text, " No thread was in an OpenCL call.");
    warnings_add(warnings, is_running ? "running" : "incomplete", "%s", text->str);
}

static void add_exits(GArray *warnings, const struct profile *profile)
{
    size_t count = 0;
    EACH_PTR(const struct process_row, row, profile->processes) {
        bool is_last_image = !row->process->successor;
        if ((row->open_calls->len || (!row->process->complete && is_last_image)) &&
            ++count <= MOST_NAMED)
            add_exit(warnings, profile, row);
    }
    if (count > MOST_NAMED)
        warnings_add(warnings, "incomplete", "Further processes that did not end normally: %zu.",
                     count - MOST_NAMED);
}

static void add_count(GArray *warnings, const char *id, uint64_t count, const char *predicate)
{
    if (count)
        warnings_add(warnings, id, "%s %s", words_count(count, "command"), predicate);
}

const char *summary_estimates_note(const struct profile *profile)
{
    return words_intern("Timing was sampled. Times marked ~ include an estimate for the %s "
                        "commands that were passed over; their errors are at 95%% confidence.",
                        units_count(profile->estimated_count).text);
}

static void add_missing_times(GArray *warnings, const struct profile *profile)
{
    const uint64_t *outcomes = profile->outcomes;
    struct tally work = profile_all_work(profile);
    uint64_t passed_over = MIN(work.ways.passed_over, work.outcomes[WORK_UNWATCHED]), replayed = 0;
    EACH_PTR(const struct command_row, other, profile->kernels)
        replayed += other->replayed;

    add_count(warnings, "failed-commands", outcomes[WORK_FAILED], "failed on the device.");
    add_count(warnings, "unfinished", outcomes[WORK_UNFINISHED],
              "had not been seen to finish when the trace ended, and cannot be timed.");
    add_count(warnings, "untimed", work.outcomes[WORK_UNTIMED],
              "got no times from the driver, or impossible ones, and cannot count in totals.");
    add_count(warnings, "timing-off", work.outcomes[WORK_UNWATCHED] - passed_over,
              "ran with device timing off.");
    if (profile->estimated_count)
        warnings_add(warnings, "sampled", "%s", summary_estimates_note(profile));
    if (passed_over > profile->estimated_count)
        warnings_add(warnings, "sampled",
                     "Timing was sampled to keep its cost low. It passed over %s whose like have "
                     "no times to estimate them from.",
                     words_count(passed_over - profile->estimated_count, "command"));
    if (replayed)
        warnings_add(
            warnings, "command-buffers",
            "Drivers time a command buffer only as a whole, so the launches inside them (%s) have "
            "no times of their own.",
            units_count(replayed).text);
}

static void add_distortion(GArray *warnings, const struct profile *profile)
{
    struct distortion cost = bound_distortion(profile);
    if (!cost.events && !cost.inside)
        return;
    /* Only where there are many events for each that is skipped can sampling do much better. */
    bool can_sample =
        cost.events > cost.inside && cost.events > profile_all_work(profile).ways.passed_over;
    warnings_add(warnings, "timing-overhead",
                 "Timing %s short commands probably slowed this run%s%s. Record it with 'ocltrace "
                 "run --timing %s' to see it nearer its own speed.",
                 units_count(cost.events + cost.inside).text,
                 cost.most_ns ? ", by up to about " : "",
                 cost.most_ns ? units_time(cost.most_ns).text : "",
                 !can_sample                                           ? "off"
                 : profile->added_events[EVENT_PADDED] && !cost.inside ? "auto"
                                                                       : "sampled");
}

static void add_failed_builds(GArray *warnings, const struct profile *profile)
{
    uint64_t count = profile->failed_builds;
    if (count)
        warnings_add(warnings, "build-failed", "%s failed; 'ocltrace audit' shows the %s.",
                     words_count(count, "build"), text_plural(count, "log", "logs"));
}

static void add_unrecorded(GArray *warnings, const struct profile *profile)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_PTR(const struct process_row, row, profile->processes)
        EACH_PTR(const struct unrecorded, unrecorded, row->catalog->unrecorded)
            words_add(names, unrecorded->name);
    if (names->len)
        warnings_add(warnings, "unrecorded",
                     "The program looked up functions whose calls are not recorded: %s.",
                     words_join(names));
}

static void add_imbalance(GArray *warnings, const struct profile *profile)
{
    if (profile->imbalance < NOTABLE_IMBALANCE)
        return;
    const struct rank_row *most = profile->ranks->pdata[0];
    const struct rank_row *least = profile->ranks->pdata[profile->ranks->len - 1];
    warnings_add(
        warnings, "imbalance",
        "The ranks are out of balance: rank %" PRId64 " kept its device busy for %s, %.0f%% "
        "above the mean of %s, and rank %" PRId64 " for only %s.",
        most->rank, units_time(most->device_ns).text, 100 * profile->imbalance,
        units_time(profile->mean_rank_ns).text, least->rank, units_time(least->device_ns).text);
}

GArray *summary_warnings(const struct profile *profile)
{
    GArray *warnings = warnings_new();
    add_exits(warnings, profile);
    add_failed_builds(warnings, profile);
    add_missing_times(warnings, profile);
    add_distortion(warnings, profile);
    add_imbalance(warnings, profile);
    add_unrecorded(warnings, profile);
    return warnings;
}
