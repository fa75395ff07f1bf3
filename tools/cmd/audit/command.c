#include "cli/reading.h"
#include "cmd/audit/judge.h"
#include "cmd/audit/report.h"
#include "common/settings/values.h"
#include "output/json.h"
#include "output/message.h"
#include "output/words.h"

enum { KEY_EXPECT = COMMAND_FIRST_LONG_KEY, KEY_LAST, KEY_NO_PROBE, KEY_ALLOW_PARTIAL };

static const struct argp_option options[] = {
    {"expect", KEY_EXPECT, "SELECTOR", 0,
     "Exit with 1 unless kernels ran, and all on matching devices: a type such as gpu, an id such "
     "as 0.1, or part of a name",
     0},
    READING_ALLOW_PARTIAL(KEY_ALLOW_PARTIAL),
    {"last", KEY_LAST, "TIME", 0,
     "Make --expect judge only the launches of the newest stretch, such as 5m; there must be one",
     0},
    {"no-probe", KEY_NO_PROBE, NULL, 0, "Use the trace alone, and load no driver", 0},
    {"verbose", 'v', NULL, 0, "Show every list in full", 0},
    {0},
};

static const char *expected;
static uint64_t last_ns;
static bool may_probe = true, verbose, allows_partial;

static void take_option(int key, const char *value)
{
    struct value_problem problem;
    if (key == KEY_EXPECT && !value_parse_text(value, &expected, &problem))
        command_refuse("--expect: %s", problem.text);
    if (key == KEY_LAST && !(last_ns = command_duration("--last", value)))
        command_refuse("--last %s: it must be more than 0", value);
    may_probe &= key != KEY_NO_PROBE;
    verbose |= key == 'v';
    allows_partial |= key == KEY_ALLOW_PARTIAL;
}

/* Returns what is unmet, or NULL. */
static const char *judge_expectation(audit *done, const struct stretch *stretch)
{
    const char *unmet = audit_unmet_expectation(done, expected, stretch);
    if (unmet) {
        findings_add(done->findings, FINDING_FAULT, "unexpected-device", "Expected \"%s\", but %s.",
                     expected, unmet);
    } else if (stretch) {
        words_addf(done->sentences, "The launches%s ran on \"%s\".", stretch_phrase(stretch),
                   expected);
        done->verdict = words_paragraph(done->sentences);
    }
    return unmet;
}

static int run(const struct invocation *invocation)
{
    if (last_ns && !expected)
        command_refuse("--last needs --expect");
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    struct stretch stretch = stretch_newest(trace, last_ns);
    struct machines *machines = machines_new(trace);
    audit *done = audit_new(machines);
    struct consumer consumer = survey_consumer(done->survey);
    reading_walk(trace, &consumer, 1);
    verdict_reach(done, trace, may_probe);
    const char *unmet = expected ? judge_expectation(done, last_ns ? &stretch : NULL) : NULL;
    if (invocation->json) {
        report_audit_json(done, reading_warnings_json(trace), stdout);
    } else {
        report_audit(done, verbose, stdout);
    }
    if (unmet)
        message_error("expected \"%s\", but %s", expected, unmet);
    bool is_known = !expected || unmet || allows_partial ||
                    reading_can_tell(trace, EVIDENCE_OF_LAUNCHES, "--expect");
    bool named_forcing = findings_find(done->findings, "forced-choice");
    audit_free(done);
    machines_free(machines);
    reading_close_after_verdict(trace, named_forcing);
    return unmet ? STATUS_DOES_NOT_HOLD : is_known ? STATUS_OK : STATUS_TROUBLE;
}

COMMAND(.name = "audit", .purpose = "Which device did the work, out of which, and why", .order = 20,
        .usage = INPUTS_USAGE,
        .details = INPUTS_DETAILS
        " If a trace of this host lacks the list of devices that `run` stores, "
        "the devices that are here now are added and marked.",
        .json = true, .options = options, .take_option = take_option, .run = run)
