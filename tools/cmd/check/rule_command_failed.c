/* Commands that were accepted and then failed, which a program sees only if it asks. */
#include "cmd/check/rule.h"
#include "trace/string_hash.h"

static void finished(struct inspection *in, const struct work *work)
{
    if (work->outcome != WORK_FAILED)
        return;
    struct occurrence_key key = {string_intern(work_name(work)),
                                 .numbers = {(uint32_t)work->status}};
    rule_count(in, key, work->stack, work->call_start_ns)->advice =
        "It crashed on the device, or waited for an event that failed. Its results are not valid.";
}

static void describe(struct report *report, const struct occurrence *seen)
{
    /* Any negative status is a failure, and drivers use -1 without meaning the error -1. */
    int32_t status = (int32_t)seen->key.numbers[0];
    rule_find(report, seen, FINDING_FAULT, "%s was enqueued and then ended with %s %s.",
              seen->key.subject, status == -1 ? "an error" : words_status(status), rule_when(seen));
}

RULE(.id = "command-failed", .finished = finished, .describe = describe)
