#include "cli/reading.h"
#include "cmd/replay/tune.h"
#include "cmd/replay/verdict.h"
#include "common/programs/edits.h"
#include "common/settings/rules.h"
#include "output/json.h"
#include "output/message.h"

#include <math.h>

enum { MOST_RUNS = 1000 * 1000 };

enum {
    KEY_DEVICE = COMMAND_FIRST_LONG_KEY,
    KEY_CAPTURE,
    KEY_SOURCE,
    KEY_OPTIONS,
    KEY_BUILD_OPTIONS,
    KEY_TOLERANCE,
    KEY_ABSOLUTE,
    KEY_AS,
    KEY_RUNS,
    KEY_TUNE,
};

static const struct argp_option options[] = {
    {"device", KEY_DEVICE, "SELECTOR", 0,
     "Where to run (default: the device most like the recorded one)", 0},
    {"capture", KEY_CAPTURE, "KERNEL[:N]", 0, "Replay only these of the trace's captures", 0},
    {"source", KEY_SOURCE, "FILE|DIR", 0, "Also run this edited source, and report the speed-up",
     0},
    {"replace", 0, NULL, OPTION_ALIAS, NULL, 0},
    {"options", KEY_OPTIONS, "OPTIONS", 0, "The same, with these build options instead", 0},
    {"build-options", KEY_BUILD_OPTIONS, "OPTIONS", 0, "The same, with these appended", 0},
    {"tolerance", KEY_TOLERANCE, "X", 0,
     "Accept floats within this relative difference, such as 1e-5 or 0.1%", 0},
    {"absolute", KEY_ABSOLUTE, "X", 0, "Accept floats within this absolute difference", 0},
    {"as", KEY_AS, "TYPE", 0, "Take buffers of bytes or structs as half, float or double", 0},
    {"runs", KEY_RUNS, "N", 0, "Time this many runs (default: 3 to 25, or 1 for large outputs)", 0},
    {"tune", KEY_TUNE, NULL, 0, "Search for the fastest work-group size whose output is right", 0},
    {0},
};

static struct replay_run model;
static value_captures chosen;
static bool tunes;

static double parse_tolerance(const char *option, const char *value)
{
    char *end;
    double number = g_ascii_strtod(value, &end);
    const char *rest = value_skip_blanks(end);
    bool is_percent = *rest == '%';
    if (end == value || *value_skip_blanks(rest + is_percent) || !isfinite(number) || number < 0)
        command_refuse("%s %s: expected a number from 0 up, such as 1e-5, 0.001 or 0.1%%", option,
                       value);
    return is_percent ? number / 100 : number;
}

/* A name without a number means all its captures here, where in a recording it means the first. */
static void parse_captures(const char *value)
{
    struct value_problem problem;
    if (!value_parse_captures(value, &chosen, &problem))
        command_refuse("--capture %s: %s", value, problem.text);
    for (struct capture_rule *rule = chosen.at; rule < chosen.at + chosen.count; rule++)
        if (strchr(",;", *value_skip_blanks(rule->kernel.text + rule->kernel.length)))
            rule->launches.last = UINT64_MAX;
}

static const char *check_source(const char *path)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return path;
    struct edit_file file = edits_read(path);
    edits_clean(&file);
    if (!file.text)
        command_refuse("--source %s: %s", path, file.problem);
    free(file.text);
    return path;
}

static void take_option(int key, const char *value)
{
    static const char *const types[] = {"half", "float", "double"};
    if (key == KEY_DEVICE)
        model.device = value;
    else if (key == KEY_CAPTURE)
        parse_captures(value);
    else if (key == KEY_SOURCE)
        model.changes.source = check_source(value);
    else if (key == KEY_OPTIONS)
        model.changes.options = value;
    else if (key == KEY_BUILD_OPTIONS)
        model.changes.added_options = value;
    else if (key == KEY_TOLERANCE)
        model.tolerance.relative = parse_tolerance("--tolerance", value);
    else if (key == KEY_ABSOLUTE)
        model.tolerance.absolute = parse_tolerance("--absolute", value);
    else if (key == KEY_AS)
        model.tolerance.type = types[command_keyword("--as", value, types, G_N_ELEMENTS(types))];
    else if (key == KEY_RUNS)
        model.runs = (unsigned)command_number("--runs", value, 1, MOST_RUNS);
    else
        tunes = true;
}

static bool is_chosen(const struct capture *capture)
{
    return !chosen.count || rules_choose(&chosen, capture->kernel, capture->launch);
}

static json_t *describe(const struct capture *capture)
{
    const char *global = tune_size_text(capture->global, capture->dimensions);
    const char *local = tune_size_text(capture->local, capture->dimensions);
    return JSON_NEW(FIELD(capture, kernel), FIELD(capture, launch),
                    FIELD(capture->catalog->process, pid), MEMBER("global", global),
                    MEMBER("local", local),
                    MEMBER("recorded_on", capture->device ? capture->device->name : NULL));
}

static void add_original(json_t *replay, struct replay_run run)
{
    run.changes = (struct changes){0};
    json_t *original = replay_run_perform(&run);
    double before = json_number_value(json_object_get(original, "median_ns"));
    double after = json_number_value(json_object_get(replay, "median_ns"));
    json_object_set_new(replay, "original", original);
    if (before > 0)
        json_object_set_new(replay, "speedup", json_real(before / after));
}

static json_t *replay_one(const struct capture *capture)
{
    json_t *replay = describe(capture);
    if (capture->problem) {
        g_autofree char *error = g_strconcat("it was not captured: ", capture->problem, NULL);
        output_json_set_text(replay, "error", error);
        return replay;
    }
    struct replay_run run = model;
    run.capture = capture;
    memcpy(run.local, capture->local, sizeof run.local);
    gint64 began_us = g_get_monotonic_time();
    json_object_update_new(replay, replay_run_perform(&run));
    gint64 took_us = g_get_monotonic_time() - began_us;
    bool has_changes = run.changes.source || run.changes.options || run.changes.added_options;
    if (has_changes && !json_object_get(replay, "error"))
        add_original(replay, run);
    if (tunes && json_is_true(json_object_get(replay, "matches")))
        json_object_set_new(replay, "tuning", tune_search(run, replay, took_us));
    return replay;
}

static int status_of(const json_t *replay)
{
    if (json_object_get(replay, "error"))
        return json_object_get(replay, "crashed") ? STATUS_DOES_NOT_HOLD : STATUS_TROUBLE;
    return json_is_true(json_object_get(replay, "matches")) ? STATUS_OK : STATUS_DOES_NOT_HOLD;
}

struct progress {
    bool is_json;
    json_t *replays;
    size_t passed_over, matching;
    int status;
};

static void replay_process(const struct ocltrace_process *process, struct progress *progress)
{
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    struct catalog *catalog = catalog_new(facts);
    const GPtrArray *captures = capture_gather(facts, catalog);
    EACH_PTR(const struct capture, capture, captures) {
        if (!is_chosen(capture)) {
            progress->passed_over++;
            continue;
        }
        json_t *replay = replay_one(capture);
        progress->status = MAX(progress->status, status_of(replay));
        progress->matching += status_of(replay) == STATUS_OK;
        if (!progress->is_json)
            verdict_print(replay);
        json_array_append_new(progress->replays, replay);
    }
    catalog_unref(catalog);
    ocltrace_facts_close(facts);
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    struct progress progress = {invocation->json, .replays = json_array()};
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        replay_process(ocltrace_process(trace, i), &progress);

    size_t count = json_array_size(progress.replays);
    json_t *report = output_json_report();
    json_object_set_new(report, "replays", progress.replays);
    if (!count && progress.passed_over)
        message_error("--capture matches none of the trace's %zu captures", progress.passed_over);
    else if (!count)
        message_error("the trace holds no captured launch; record one with "
                      "`ocltrace run --capture KERNEL -- COMMAND`");
    else if (invocation->json)
        output_json_print(stdout, json_incref(report));
    else if (count > 1)
        text_heading(stdout, "%zu of %zu launches match.", progress.matching, count);
    if (tunes && progress.status == STATUS_DOES_NOT_HOLD)
        message_note("only a launch whose output matches is tuned; see --tolerance");
    json_decref(report);
    /* The trace's warnings are about its calls, and a capture reports its own. */
    ocltrace_close(trace);
    return count ? progress.status : STATUS_TROUBLE;
}

COMMAND(.name = "replay", .purpose = "Run a captured launch alone, check it and time it",
        .order = 130, .usage = INPUTS_USAGE, .json = true,
        .details = "This runs the code in the trace, so replay only traces that you trust. The "
                   "status is 1 if an output differs. " INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
