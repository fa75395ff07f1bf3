#include "cmd/check/check.h"

#include "cli/reading.h"
#include "output/json.h"
#include "output/text.h"

enum { KEY_ALL = 'a', KEY_ALLOW_PARTIAL = COMMAND_FIRST_LONG_KEY };

static const struct argp_option options[] = {
    {"all", KEY_ALL, NULL, 0,
     "Also show harmless failures, waste under 1% of the run, and every finding of a kind", 0},
    READING_ALLOW_PARTIAL(KEY_ALLOW_PARTIAL),
    {0},
};

static bool shows_all, allows_partial;

static void take_option(int key, const char *value)
{
    (void)value;
    shows_all |= key == KEY_ALL;
    allows_partial |= key == KEY_ALLOW_PARTIAL;
}

static void print_text(const struct check *check)
{
    text_styled(stdout, TEXT_STRONG, 0, "%s", check_verdict(check));
    findings_print(check_findings(check), stdout);
    const GPtrArray *warnings = check_warnings(check);
    if (warnings->len)
        putchar('\n');
    for (guint i = 0; i < warnings->len; i++)
        text_styled(stdout, TEXT_FAINT, 0, "%s", (const char *)warnings->pdata[i]);
}

static void print_json(const struct check *check, const struct ocltrace *trace)
{
    output_json_print(stdout,
                      JSON_ADD(output_json_report(), MEMBER("verdict", check_verdict(check)),
                               MEMBER("findings", check_json(check)),
                               MEMBER("remarks", output_json_texts(check_warnings(check))),
                               MEMBER("warnings", reading_warnings_json(trace))));
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    struct check *check = check_new();
    if (shows_all)
        check_keep_everything(check);
    struct consumer consumer = check_consumer(check);
    reading_walk(trace, &consumer, 1);
    check_finish(check);
    if (invocation->json)
        print_json(check, trace);
    else
        print_text(check);
    bool has_faults = findings_count(check_findings(check), FINDING_FAULT) > 0;
    bool is_known = has_faults || allows_partial ||
                    (reading_can_tell(trace, EVIDENCE_OF_FAULTS, "check") &&
                     reading_has_no_doubt(check_doubt(check), "check"));
    check_free(check);
    reading_close(trace);
    return has_faults ? STATUS_DOES_NOT_HOLD : is_known ? STATUS_OK : STATUS_TROUBLE;
}

COMMAND(.name = "check", .purpose = "Errors, leaks, misuse and wasted time", .order = 70,
        .usage = INPUTS_USAGE,
        .details = INPUTS_DETAILS " The status is 1 if there is a fault, and 2 if the trace lacks "
                                  "calls among which there could be one.",
        .json = true, .options = options, .take_option = take_option, .run = run)
