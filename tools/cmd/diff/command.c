#include "cli/reading.h"
#include "cmd/diff/comparison.h"
#include "output/json.h"
#include "output/message.h"

enum {
    KEY_ALL = 'a',
    KEY_FAIL_ABOVE = COMMAND_FIRST_LONG_KEY,
    KEY_ALLOW_PARTIAL,
    DEFAULT_ROWS = 15
};

static const struct argp_option options[] = {
    {"fail-above", KEY_FAIL_ABOVE, "PERCENT", 0,
     "Exit with status 1 if a kernel's device time clearly grew by more than this, such as 10%", 0},
    READING_ALLOW_PARTIAL(KEY_ALLOW_PARTIAL),
    {"all", KEY_ALL, NULL, 0, "Show every row, as --json always does", 0},
    {0},
};

static struct comparison comparison;
static size_t most_rows = DEFAULT_ROWS;
static bool allows_partial;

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
    if (key == KEY_ALL) {
        most_rows = SIZE_MAX;
    } else if (key == KEY_ALLOW_PARTIAL) {
        allows_partial = true;
    } else {
        comparison.has_limit = true;
        comparison.limit = read_percentage(value);
    }
}

static int report(struct ocltrace *const traces[2], bool json)
{
    if (json) {
        json_t *warnings = reading_warnings_json(traces[0]),
               *of_b = reading_warnings_json(traces[1]);
        json_array_extend(warnings, of_b);
        json_decref(of_b);
        output_json_print(stdout,
                          JSON_ADD(comparison_json(&comparison), MEMBER("warnings", warnings)));
    } else {
        comparison_print(stdout, &comparison, most_rows);
    }
    if (comparison.has_limit && !comparison.timings.compared) {
        message_error("--fail-above has nothing to judge: no kernel has device times in both runs");
        return STATUS_TROUBLE;
    }
    if (comparison_fails(&comparison))
        return STATUS_DOES_NOT_HOLD;
    for (int side = 0; comparison.has_limit && !allows_partial && side < 2; side++)
        if (!reading_can_tell(traces[side], EVIDENCE_OF_LAUNCHES,
                              side ? "for the later trace, --fail-above"
                                   : "for the earlier trace, --fail-above"))
            return STATUS_TROUBLE;
    return STATUS_OK;
}

static int compare(struct ocltrace *const traces[2], const struct invocation *invocation)
{
    struct profile *profiles[2];
    for (int side = 0; side < 2; side++) {
        comparison.paths[side] = invocation->arguments[side];
        comparison.profiles[side] = profiles[side] = reading_profile(traces[side], true);
    }
    comparison.changes = changes_between(profiles[0], profiles[1]);
    comparison.timings = timings_compare(profiles[0], profiles[1]);
    int status = report(traces, invocation->json);
    g_array_unref(comparison.timings.kernels);
    g_ptr_array_unref(comparison.changes);
    profile_free(profiles[0]);
    profile_free(profiles[1]);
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
