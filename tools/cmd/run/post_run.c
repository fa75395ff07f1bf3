#include "cmd/run/post_run.h"

#include "cli/reading.h"
#include "cmd/audit/judge.h"
#include "cmd/audit/report.h"
#include "cmd/audit/stops.h"
#include "cmd/check/check.h"
#include "cmd/run/device_check.h"
#include "cmd/summary/steps.h"
#include "cmd/summary/summary.h"
#include "common/settings/trace_path.h"
#include "host/destination.h"
#include "host/executable.h"
#include "output/ending/story.h"
#include "output/message.h"
#include "output/text.h"
#include "output/words.h"

#include <sys/stat.h>
#include <sys/wait.h>

enum { KERNEL_ROWS = 5 };

static void explain_absence(const char *trace_path, const char *program,
                            struct census_result census, bool quiet)
{
    const char *obstacle = executable_obstacle(program);
    if (census.joined > census.unrecorded)
        message_error("%s was moved, removed or emptied while %s ran, so there is no verdict",
                      trace_path, program);
    else if (census.joined)
        message_error("nothing was recorded: %u %s used OpenCL and could not write to %s; one "
                      "that only lacked the right has its own trace in $TMPDIR or /tmp",
                      census.joined, text_plural(census.joined, "process", "processes"),
                      trace_path);
    else if (obstacle)
        message_error("nothing was recorded: %s %s", program, obstacle);
    else if (!quiet)
        message_note("%s made no OpenCL call, so there is no trace", program);
}

/* As short as it can be, and ready to paste into a shell. */
static const char *typed_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    if (g_str_has_prefix(path, here) && path[length] == '/' && path[length + 1] != '-')
        path += length + 1;
    return words_shell(path);
}

/* The verdict covers the other findings. */
static void print_faults(const audit *done, FILE *out)
{
    static const char *const ids[] = {"no-platform", "build-failed", "driver-not-loaded",
                                      "duplicate-driver"};
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        const struct finding *finding = findings_find(done->findings, ids[i]);
        if (finding)
            text_paragraph(out, 0, "%s%s", finding->message,
                           finding->evidence ? " `ocltrace audit` has the details." : "");
    }
}

/* Returns whether a call failed in earnest. The verdict has named any that stopped the kernels. */
static bool print_failure(const audit *done, FILE *out)
{
    if (findings_find(done->findings, "fell-back"))
        return true;
    EACH_PTR(const struct usage, usage, done->programs) {
        const struct usage_error *error = !done->ran                   ? &usage->error
                                          : usage->stop.error.function ? &usage->stop.error
                                                                       : &usage->mistake;
        if (error->function && done->ran)
            text_paragraph(out, 0, "In %s, %s.", audit_process_name(done, usage),
                           stops_tell_error(error, NULL));
        if (error->function)
            return true;
    }
    return false;
}

static void tell_death(const char *death)
{
    if (death)
        message_note("%s", death);
}

/* Unwrapped, so that the cause and the next step are the first lines at any width. */
static void print_ending(const struct profile *profile, const char *typed)
{
    const struct ending *sickest = profile_sickest(profile);
    if (!sickest)
        return;
    text_line(stderr, 0, "%s", summary_verdict(profile));
    text_line(stderr, 0, "The evidence: ocltrace check %s", typed);
    if (story_needs_finish(sickest))
        text_line(stderr, 0, "To settle which: %s", story_finish_command(sickest));
}

static const char *tell_build_failure(const struct finding *failed)
{
    g_auto(GStrv) lines = g_strsplit(failed->evidence ?: "", "\n", -1);
    char **line = lines;
    while (*line && !strstr(*line, "error"))
        line++;
    return words_intern("%s%s%.200s", failed->message, *line ? " The log says: " : "", *line ?: "");
}

/* Only a lone failure is surely the one that the program gave up at. Returns NULL for any other. */
static const char *find_fallback_cause(struct ocltrace *trace)
{
    struct check *check = check_new();
    struct consumer consumer = check_consumer(check);
    reading_walk(trace, &consumer, 1);
    check_finish(check);
    const struct finding *failed = findings_find(check_findings(check), "failed-call");
    const struct finding *build = findings_find(check_findings(check), "build-failed");
    bool is_lone = findings_count(check_findings(check), FINDING_FAULT) == 1;
    const char *cause = NULL;
    if (is_lone && failed && failed->severity == FINDING_FAULT && failed->fix)
        cause = words_intern("%s %s", failed->message, failed->fix);
    else if (is_lone && build && build->severity == FINDING_FAULT)
        cause = tell_build_failure(build);
    check_free(check);
    return cause;
}

/* It takes the place of the verdict's own sentence, which would name the failure again. */
static void print_fallback(struct ocltrace *trace, audit *done)
{
    const char *cause = done->fallback ? find_fallback_cause(trace) : NULL;
    if (!cause)
        return;
    text_line(stderr, 0, "%s", cause);
    text_line(stderr, 0, "%s.", words_sentence(done->sequel));
    g_ptr_array_remove(done->sentences, (void *)done->fallback);
}

/* Returns the subcommand that has most to add. */
static const char *print_verdicts(const char *trace_path, const char *typed, const char *death)
{
    struct ocltrace *trace = reading_open_paths((char *[]){(char *)trace_path}, 1);
    if (!trace) {
        tell_death(death);
        return "summary";
    }
    struct pool *pool = pool_new();
    struct advisers advisers = advisers_new(pool, trace, stacks_new(pool), false, false);
    const struct profile *profile = advisers.profile;
    audit *done = audit_new(profile->machines);
    struct consumer consumers[] = {[ADVISERS_CONSUMERS] = survey_consumer(done->survey)};
    advisers_consumers(&advisers, consumers);
    reading_walk(trace, consumers, G_N_ELEMENTS(consumers));
    struct page page = advisers_finish(&advisers, stderr, KERNEL_ROWS);
    verdict_reach(done, trace, false);

    print_ending(profile, typed);
    if (!profile_sickest(profile))
        print_fallback(trace, done);
    tell_death(death);
    fputc('\n', stderr);
    report_verdict(done, stderr);
    bool has_failed = print_failure(done, stderr) || profile_sickest(profile);
    print_faults(done, stderr);
    report_advice(done, stderr);
    const struct finding *fallback = findings_find(done->findings, "fell-back");
    summary_print_brief(trace, &page, !fallback || fallback->severity != FINDING_FAULT);
    bool named_forcing = findings_find(done->findings, "forced-choice");
    audit_free(done);
    pool_free(pool);
    reading_close_after_verdict(trace, named_forcing);
    return has_failed ? "check" : "summary";
}

void post_run_report(const char *trace_path, const char *program, struct census_result census,
                     int wait_status, const struct settings *settings)
{
    bool quiet = settings->quiet;
    const char *death =
        WIFSIGNALED(wait_status) && !quiet
            ? words_intern("%s was killed by %s", program, words_signal(WTERMSIG(wait_status)))
            : NULL;
    struct stat file;
    if (stat(trace_path, &file) != 0 || !file.st_size) {
        tell_death(death);
        explain_absence(trace_path, program, census, quiet);
        return;
    }
    if (census.unrecorded && !destination_count_unrecorded(trace_path, census.unrecorded))
        message_error("%u of the processes that used OpenCL could not write to the trace",
                      census.unrecorded);
    device_check_store_inventory(trace_path);
    if (quiet)
        return;

    /* Ranks share one terminal, and each sees only its own part of the job. */
    const char *typed = typed_path(trace_path);
    if (trace_path_rank() >= 0) {
        message_note("rank %ld's trace is %s; audit and summary take all ranks' traces at once",
                     trace_path_rank(), typed);
        if (trace_path_rank() > 0) {
            tell_death(death);
            return;
        }
    }
    const char *next = print_verdicts(trace_path, typed, death);
    fputc('\n', stderr);
    text_line(stderr, 0, "More: ocltrace %s %s", next, typed);
    if (settings->data)
        text_line(stderr, 0, "The trace holds the program's data: ocltrace replay %s", typed);
}
