#include "cli/reading.h"
#include "cmd/audit/judge.h"
#include "cmd/report/sections.h"
#include "model/limits.h"
#include "model/symbols/idle.h"
#include "model/symbols/traffic.h"
#include "output/atomic_file.h"
#include "trace/privacy.h"

enum { KEY_NO_SOURCES = COMMAND_FIRST_LONG_KEY, KEY_WITH_ARGUMENTS, KEY_FROM, KEY_TO };

static const struct argp_option options[] = {
    {"output", 'o', "FILE", 0, "Where the page goes; - is stdout", 0},
    {"no-sources", KEY_NO_SOURCES, NULL, 0,
     "Leave out the programs' sources; a build's log may still quote lines of them", 0},
    {"with-arguments", KEY_WITH_ARGUMENTS, NULL, 0,
     "Keep command-line arguments and by-value arguments over 8 bytes, which may be secrets", 0},
    {"from", KEY_FROM, "TIME", 0,
     "Start the timeline this long after the run started, such as 1.5s", 0},
    {"to", KEY_TO, "TIME", 0,
     "End the timeline this long after the run started; a shorter timeline has more detail", 0},
    {0},
};

static const char *output;
static bool with_sources = true, with_arguments;
static struct span window = {0, INT64_MAX};

static void take_option(int key, const char *value)
{
    if (key == 'o')
        output = value;
    if (key == KEY_FROM)
        window.start_ns = command_instant("--from", value);
    if (key == KEY_TO)
        window.end_ns = command_instant("--to", value);
    with_sources &= key != KEY_NO_SOURCES;
    with_arguments |= key == KEY_WITH_ARGUMENTS;
}

static void write_report(struct ocltrace *trace, GString *document)
{
    g_autoptr(pool_owner) pool = pool_new();
    struct profile *profile = POOL_KEEP(pool, profile_new(trace, false), profile_free);
    audit *choice = POOL_KEEP(pool, audit_new(profile->machines), audit_free);
    struct check *check = POOL_KEEP(pool, check_new(), check_free);
    struct lod_timeline *lod = POOL_KEEP(pool, lod_timeline_new(trace, window), lod_timeline_free);
    struct limits *limits = POOL_KEEP(pool, limits_new(trace, true), limits_free);
    struct idle *idle = POOL_KEEP(pool, idle_new(lod->portraits.stacks), idle_free);
    struct traffic *traffic = POOL_KEEP(pool, traffic_new(lod->portraits.stacks), traffic_free);
    profile->zero_realtime_ns = lod->zero_realtime_ns;
    check_set_clock(check, lod->zero_realtime_ns);
    struct consumer consumers[] = {[LOD_TIMELINE_CONSUMERS] = profile_consumer(profile),
                                   check_consumer(check),
                                   survey_consumer(choice->survey),
                                   limits_consumer(limits),
                                   idle_consumer(idle),
                                   traffic_consumer(traffic)};
    lod_timeline_consumers(lod, consumers);
    reading_walk(trace, consumers, G_N_ELEMENTS(consumers));
    profile_finish(profile);
    check_finish(check);
    lod_timeline_finish(lod);
    limits_finish(limits, profile);
    idle_finish(idle);
    traffic_finish(traffic);

    verdict_reach(choice, trace, false);
    struct page answers = {.profile = profile, .limits = limits, .idle = idle, .traffic = traffic};
    sections_choose_step(trace, &answers);
    g_autoptr(GArray) warnings = timeline_warnings(trace);
    page_write(document, (struct html_page){.profile = profile,
                                            .answers = &answers,
                                            .audit = choice,
                                            .check = check,
                                            .lod = lod,
                                            .warnings = warnings,
                                            .with_sources = with_sources});
}

static int run(const struct invocation *invocation)
{
    if (!output || !*output)
        command_refuse("say where the page goes, with -o FILE.html");
    if (window.start_ns > window.end_ns)
        command_refuse("--from is later than --to");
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
