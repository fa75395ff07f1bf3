#include "cli/reading.h"
#include "cmd/diff/report.h"
#include "output/json.h"
#include "output/message.h"

#include <math.h>

enum {
    KEY_ALL = 'a',
    KEY_FAIL_ABOVE = COMMAND_FIRST_LONG_KEY,
    KEY_ALLOW_PARTIAL,
    KEY_ALLOW_NOISE,
    KEY_WHOLE_RUN,
    DEFAULT_ROWS = 15
};

static const struct argp_option options[] = {
    {"fail-above", KEY_FAIL_ABOVE, "PERCENT", 0,
     "Exit with status 1 if the time of a kernel, of transfers or of the wall clock clearly grew "
     "by "
     "more than this, such as 10%; and with 2 if the runs cannot tell",
     0},
    {"allow-noise", KEY_ALLOW_NOISE, NULL, 0,
     "With --fail-above, do not exit with 2 if noise may hide the growth", 0},
    {"whole-run", KEY_WHOLE_RUN, NULL, 0,
     "Compare whole runs, so that more iterations of the main loop count as growth", 0},
    READING_ALLOW_PARTIAL(KEY_ALLOW_PARTIAL),
    {"all", KEY_ALL, NULL, 0, "Show every row, as --json always does", 0},
    {0},
};

static size_t most_rows = DEFAULT_ROWS;
static bool has_limit, allows_partial, allows_noise, compares_whole_runs;
static double limit;

static double read_percentage(const char *value)
{
    g_autofree char *text = g_strstrip(g_strdup(value));
    char *end;
    double percent = g_ascii_strtod(text, &end);
    bool is_number = end > text && strspn(text, "+0123456789.") == (size_t)(end - text);
    g_strchug(end);
    if (!is_number || (*end && !g_str_equal(end, "%")))
        command_refuse("--fail-above takes a percentage, such as 10%% or 2.5%%, not \"%s\"", value);
    if (!*end && percent > 0 && percent < 1)
        command_refuse("--fail-above %s could mean %g%% or %g%%: add the %% sign", value, percent,
                       100 * percent);
    return percent / 100;
}

static void take_option(int key, const char *value)
{
    allows_partial |= key == KEY_ALLOW_PARTIAL;
    allows_noise |= key == KEY_ALLOW_NOISE;
    compares_whole_runs |= key == KEY_WHOLE_RUN;
    has_limit |= key == KEY_FAIL_ABOVE;
    if (key == KEY_ALL)
        most_rows = SIZE_MAX;
    if (key == KEY_FAIL_ABOVE)
        limit = read_percentage(value);
}

static void print_json(struct ocltrace *const traces[2], json_t *report)
{
    json_t *warnings = reading_warnings_json(traces[0]), *of_b = reading_warnings_json(traces[1]);
    json_array_extend(warnings, of_b);
    json_decref(of_b);
    output_json_print(stdout, JSON_ADD(report, MEMBER("warnings", warnings)));
}

static const char *trouble_of(enum gate_outcome outcome)
{
    if (outcome == GATE_NO_TIMES)
        return "has nothing to judge: no kernel has device times in both runs";
    if (outcome == GATE_UNEQUAL)
        return "cannot compare runs that did different work. Give them the same, or add "
               "--whole-run";
    if (outcome == GATE_NOISY && !allows_noise)
        return "cannot tell, since the runs are too noisy. Record longer ones, or on a quieter "
               "machine; --allow-noise lets them pass";
    return NULL;
}

static int status_of(const struct gate *gate, struct ocltrace *const traces[2])
{
    if (gate->outcome == GATE_FAILED)
        return STATUS_DOES_NOT_HOLD;
    if (trouble_of(gate->outcome)) {
        message_error("--fail-above %s", trouble_of(gate->outcome));
        return STATUS_TROUBLE;
    }
    for (int side = 0; !allows_partial && side < 2; side++)
        if (!reading_can_tell(traces[side], EVIDENCE_OF_LAUNCHES,
                              side ? "for the later trace, --fail-above"
                                   : "for the earlier trace, --fail-above"))
            return STATUS_TROUBLE;
    return STATUS_OK;
}

static int compare(struct ocltrace *const traces[2], const struct invocation *invocation)
{
    struct profile *a = reading_profile(traces[0], true), *b = reading_profile(traces[1], true);
    struct comparison comparison = comparison_new(a, b, compares_whole_runs);
    struct gate gate = gate_judge(&comparison, has_limit ? limit : INFINITY);
    if (invocation->json)
        print_json(traces, diff_json(&comparison, has_limit ? &gate : NULL));
    else
        diff_print(stdout, invocation->arguments, &comparison, has_limit ? &gate : NULL, most_rows);
    int status = has_limit ? status_of(&gate, traces) : STATUS_OK;
    gate_clear(&gate);
    comparison_clear(&comparison);
    profile_free(a);
    profile_free(b);
    return status;
}

static int run(const struct invocation *invocation)
{
    if (invocation->argument_count != 2)
        command_refuse("diff takes two traces, or two directories of them: the earlier run first");
    struct ocltrace *traces[2] = {reading_open_paths(invocation->arguments, 1)};
    traces[1] = traces[0] ? reading_open_paths(invocation->arguments + 1, 1) : NULL;
    int status = traces[1] ? compare(traces, invocation) : STATUS_TROUBLE;
    for (int side = 0; side < 2; side++)
        if (traces[side])
            reading_close(traces[side]);
    return status;
}

COMMAND(.name = "diff", .purpose = "What changed between two runs", .order = 80, .usage = "A B",
        .details = "A and B are traces, or directories of them.", .json = true, .options = options,
        .take_option = take_option, .run = run)
