#include "cli/reading.h"
#include "cmd/replay/launches.h"
#include "cmd/replay/whole.h"
#include "common/programs/edits.h"
#include "host/destination.h"
#include "host/earlier.h"
#include "output/message.h"
#include "replay/run/steps.h"
#include "replay/run/take.h"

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
    KEY_TIMEOUT,
};

static const struct argp_option options[] = {
    {"device", KEY_DEVICE, "SELECTOR", 0,
     "Where to run (default: the device most like the recorded one)", 0},
    {"capture", KEY_CAPTURE, "KERNEL[:N]", 0, "Replay only these launches, each alone", 0},
    {"source", KEY_SOURCE, "FILE|DIR", 0,
     "Run this edited source; for one launch, report the speed-up", 0},
    {"replace", 0, NULL, OPTION_ALIAS, NULL, 0},
    {"options", KEY_OPTIONS, "OPTIONS", 0, "Build with these options instead of the recorded ones",
     0},
    {"build-options", KEY_BUILD_OPTIONS, "OPTIONS", 0, "Append these to the recorded build options",
     0},
    {"tolerance", KEY_TOLERANCE, "X", 0,
     "Accept floats within this relative difference, such as 1e-5 or 0.1%", 0},
    {"absolute", KEY_ABSOLUTE, "X", 0, "Accept floats within this absolute difference", 0},
    {"as", KEY_AS, "TYPE", 0, "Take buffers of bytes or structs as half, float or double", 0},
    {"runs", KEY_RUNS, "N", 0, "Time this many runs (default: 3 to 25, or 1 for large outputs)", 0},
    {"tune", KEY_TUNE, NULL, 0, "Search for the fastest work-group size whose output is right", 0},
    {"timeout", KEY_TIMEOUT, "TIME", 0, "Give up when the driver makes no progress for this long",
     0},
    {"output", 'o', "TRACE", 0, "Record the replay of a whole run, for summary or diff", 0},
    {0},
};

static struct launches_request launches;
static struct replay_request *const request = &launches.model.request;
static const char *chosen, *output;

/* A name without a number means all its captures here, where in a recording it means the first. */
static void parse_captures(const char *value)
{
    struct value_problem problem;
    if (!value_parse_captures(chosen = value, &launches.chosen, &problem))
        command_refuse("--capture %s: %s", value, problem.text);
    for (struct capture_rule *rule = launches.chosen.at;
         rule < launches.chosen.at + launches.chosen.count; rule++)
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
        request->device = value;
    else if (key == KEY_CAPTURE)
        parse_captures(value);
    else if (key == KEY_SOURCE)
        request->changes.source = check_source(value);
    else if (key == KEY_OPTIONS)
        request->changes.options = value;
    else if (key == KEY_BUILD_OPTIONS)
        request->changes.added_options = value;
    else if (key == KEY_TOLERANCE)
        request->tolerance.relative = command_fraction("--tolerance", value);
    else if (key == KEY_ABSOLUTE)
        request->tolerance.absolute = command_fraction("--absolute", value);
    else if (key == KEY_AS)
        request->tolerance.type = types[command_keyword("--as", value, types, G_N_ELEMENTS(types))];
    else if (key == KEY_RUNS)
        launches.model.runs = (unsigned)command_number("--runs", value, 1, MOST_RUNS);
    else if (key == KEY_TIMEOUT)
        request->timeout_s = command_timeout_s("--timeout", value);
    else if (key == 'o')
        output = value;
    else
        launches.tunes = true;
}

static bool has_data(const struct ocltrace *trace)
{
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        if (steps_of_run_exist(ocltrace_process(trace, i)))
            return true;
    return false;
}

static bool spares_input(const struct ocltrace *trace, const char *path)
{
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const char *input = ocltrace_process(trace, i)->path;
        if (earlier_may_displace(path, input)) {
            message_error("--output %s would displace %s, which is being replayed", output, input);
            return false;
        }
    }
    return true;
}

static int replay_whole(const struct ocltrace *trace)
{
    if (launches.tunes || launches.model.runs) {
        message_error("--tune and --runs are for one launch; pick it with --capture KERNEL:N");
        return STATUS_TROUBLE;
    }
    g_autofree char *path = output ? destination_choose(output, "replay") : NULL;
    if (output && (!path || !spares_input(trace, path) ||
                   !destination_clear(&path, destination_new_claim(), false)))
        return STATUS_TROUBLE;
    return whole_replay(trace, request, path, launches.is_json);
}

static int replay_taken(const struct ocltrace *trace)
{
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(struct capture_origin));
    launches.origins = origins;
    struct ocltrace *taken = take_and_open(trace, NULL, chosen, origins);
    if (!taken)
        return STATUS_TROUBLE;
    int status = launches_replay(taken, &launches);
    ocltrace_close(taken);
    return status;
}

static int replay(const struct ocltrace *trace)
{
    bool is_whole = has_data(trace);
    if (is_whole && !chosen)
        return replay_whole(trace);
    if (output) {
        message_error("--output is for the replay of a whole run, which was recorded with --data");
        return STATUS_TROUBLE;
    }
    return is_whole && !launches_count(trace, &launches.chosen) ? replay_taken(trace)
                                                                : launches_replay(trace, &launches);
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    launches.is_json = invocation->json;
    int status = replay(trace);
    /* A replay says itself what the trace lacks. */
    ocltrace_close(trace);
    return status;
}

COMMAND(.name = "replay", .purpose = "Run a recorded run or one launch again, check it and time it",
        .order = 130, .usage = INPUTS_USAGE, .json = true,
        .details = "This runs the code in the trace, so replay only traces that you trust. The "
                   "status is 1 if an output differs. " INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
