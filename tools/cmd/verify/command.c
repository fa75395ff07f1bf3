#include "cli/reading.h"
#include "cmd/verify/inquiry.h"
#include "cmd/verify/report.h"
#include "output/json.h"
#include "output/message.h"
#include "replay/run/steps.h"

enum { MOST_LOG_LINES = 40 };

enum {
    KEY_DEVICE = COMMAND_FIRST_LONG_KEY,
    KEY_AGAINST,
    KEY_TOLERANCE,
    KEY_ABSOLUTE,
    KEY_AS,
    KEY_TIMEOUT,
    KEY_THOROUGH,
};

static const struct argp_option options[] = {
    {"device", KEY_DEVICE, "SELECTOR", 0,
     "Where to run (default: the device most like the recorded one)", 0},
    {"against", KEY_AGAINST, "SELECTOR", 0,
     "Also run each launch on this device, from the same input, and compare", 0},
    {"tolerance", KEY_TOLERANCE, "X", 0,
     "With --against, accept floats within this relative difference (default: by type)", 0},
    {"absolute", KEY_ABSOLUTE, "X", 0,
     "With --against, accept floats within this absolute difference (default: by the "
     "usual size of the values)",
     0},
    {"as", KEY_AS, "TYPE", 0, "Take buffers of bytes or structs as half, float or double", 0},
    {"timeout", KEY_TIMEOUT, "TIME", 0,
     "Report a hang after this long without progress (default: ten times the recorded run, "
     "and at least 120s)",
     0},
    {"thorough", KEY_THOROUGH, NULL, 0,
     "Examine every launch, and repeat each, however long it takes", 0},
    {0},
};

static struct verify_options asked;

static void take_option(int key, const char *value)
{
    static const char *const types[] = {"half", "float", "double"};
    if (key == KEY_DEVICE)
        asked.device = value;
    else if (key == KEY_AGAINST)
        asked.against = value;
    else if (key == KEY_TOLERANCE)
        asked.tolerance.relative = MAX(command_fraction("--tolerance", value), G_MINDOUBLE);
    else if (key == KEY_ABSOLUTE)
        asked.tolerance.absolute = MAX(command_fraction("--absolute", value), G_MINDOUBLE);
    else if (key == KEY_AS)
        asked.tolerance.type = types[command_keyword("--as", value, types, G_N_ELEMENTS(types))];
    else if (key == KEY_TIMEOUT)
        asked.timeout_s = command_timeout_s("--timeout", value);
    else
        asked.is_thorough = true;
}

/* Numbers add up, and lists are joined. Of the rest the first stays. */
static void merge(json_t *report, json_t *part)
{
    const char *key;
    json_t *value;
    json_object_foreach(part, key, value)
    {
        json_t *known = json_object_get(report, key);
        if (!known)
            json_object_set(report, key, value);
        else if (json_is_integer(known))
            json_integer_set(known, json_integer_value(known) + json_integer_value(value));
        else if (json_is_array(known))
            json_array_extend(known, value);
    }
    json_decref(part);
}

static int conclude(json_t *report, const struct invocation *invocation)
{
    json_t *findings = json_object_get(report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        report_add_commands(json_array_get(findings, i), &asked);

    bool has_checked = output_json_number_at(report, "launches") || json_array_size(findings);
    if (!has_checked && !json_object_get(report, "error"))
        output_json_set_text(report, "error",
                             "the program launched no kernel, so there is nothing to verify");
    if (invocation->json)
        output_json_print(stdout, json_incref(report));
    else if (has_checked)
        report_print(report);
    fflush(stdout);
    if (json_object_get(report, "error"))
        message_error("%s", output_json_text_at(report, "error"));
    text_block(stderr, TEXT_INDENT, output_json_text_at(report, "log"), MOST_LOG_LINES);
    return report_count_faults(report)        ? STATUS_DOES_NOT_HOLD
           : json_object_get(report, "error") ? STATUS_TROUBLE
                                              : STATUS_OK;
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    json_t *report = output_json_report();
    asked.traces = invocation->arguments;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (steps_of_run_exist(process))
            merge(report, JSON_ADD(inquiry_hold(&asked, trace, process), MEMBER("processes", 1U)));
    }
    if (ocltrace_unrecorded_processes(trace) && !json_object_get(report, "error"))
        output_json_set_text(report, "error",
                             "some of the run's processes left nothing in the trace");
    int status = STATUS_TROUBLE;
    if (json_object_get(report, "processes"))
        status = conclude(report, invocation);
    else
        message_error("%s", steps_of_run_why_none(trace)
                                ?: "the trace lacks the program's data; record it with `ocltrace "
                                   "run --data -- COMMAND`");
    json_decref(report);
    ocltrace_close(trace);
    return status;
}

COMMAND(.name = "verify", .purpose = "Replay a whole run, and find the kernel that goes wrong",
        .order = 132, .usage = INPUTS_USAGE, .json = true,
        .details =
            "The trace must be made with `run --data`. This runs the code in it, so verify only "
            "traces that you trust. The status is 1 for a fault. " INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
