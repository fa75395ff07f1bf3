#include "cli/reading.h"
#include "cmd/audit/judge.h"
#include "cmd/report/sections.h"
#include "output/atomic_file.h"
#include "trace/privacy.h"

enum { KEY_NO_SOURCES = COMMAND_FIRST_LONG_KEY, KEY_WITH_ARGUMENTS };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Where the page goes; - is stdout", 0},
    {"no-sources", KEY_NO_SOURCES, NULL, 0,
     "Leave out the programs' sources; a build's log may still quote lines of them", 0},
    {"with-arguments", KEY_WITH_ARGUMENTS, NULL, 0,
     "Keep command-line arguments and by-value arguments over 8 bytes, which may be secrets", 0},
    {0},
};

static const char *output;
static bool with_sources = true, with_arguments;

static void take_option(int key, const char *value)
{
    if (key == 'o')
        output = value;
    with_sources &= key != KEY_NO_SOURCES;
    with_arguments |= key == KEY_WITH_ARGUMENTS;
}

static void write_report(struct ocltrace *trace, GString *document)
{
    struct profile *profile = profile_new(trace, false);
    audit *choice = audit_new(profile->machines);
    struct check *check = check_new();
    struct lod_timeline *lod = lod_timeline_new();
    struct timeline_sink sink = lod_timeline_sink(lod);
    struct timeline *timeline = timeline_new(trace, &sink, TIMELINE_WHOLE);
    const struct consumer consumers[] = {profile_consumer(profile), check_consumer(check),
                                         survey_consumer(choice->survey),
                                         timeline_consumer(timeline)};
    reading_walk(trace, consumers, G_N_ELEMENTS(consumers));
    timeline_free(timeline);
    profile_finish(profile);
    check_finish(check);
    lod_timeline_finish(lod);

    verdict_reach(choice, trace, false);
    g_autoptr(GArray) warnings = timeline_warnings(trace);
    page_write(document, (struct html_page){.profile = profile,
                                            .audit = choice,
                                            .check = check,
                                            .lod = lod,
                                            .warnings = warnings,
                                            .with_sources = with_sources});
    lod_timeline_free(lod);
    check_free(check);
    audit_free(choice);
    profile_free(profile);
}

static int run(const struct invocation *invocation)
{
    if (!output || !*output)
        command_refuse("say where the page goes, with -o FILE.html");
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    privacy_hide(trace,
                 (with_arguments ? 0 : PRIVACY_ARGUMENTS) | (with_sources ? 0 : PRIVACY_SOURCES));
    struct atomic_file *file = atomic_file_open(output);
    write_report(trace, file->buffer);
    atomic_file_publish(file);
    reading_close(trace);
    return STATUS_OK;
}

COMMAND(.name = "report", .purpose = "One self-contained page, fit to attach to a bug report",
        .order = 90, .usage = "-o FILE.html " INPUTS_USAGE, .details = INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
