/* Commands that were accepted and then failed, which a program sees only if it asks. */
#include "cmd/check/rule.h"
#include "trace/string_hash.h"

static void count_failures(struct inspection *in, const struct work *work, uint64_t count)
{
    struct occurrence_key key = {string_intern(work_name(work)),
                                 .numbers = {(uint32_t)work->status}};
    rule_count_many(in, key, work->stack, work->call_start_ns, count)->advice =
        "Its results are not valid. It need not be at fault: a kernel that crashes takes the "
        "commands around it down too, and so does an event that fails.";
}

static void finished(struct inspection *in, const struct work *work)
{
    if (work->outcome == WORK_FAILED)
        count_failures(in, work, 1);
}

static void end(struct inspection *in)
{
    static const struct ocltrace_function unknown = {.name = "A command"};
    const struct walk *walk = in->walk;
    if (!walk->totals)
        return;
    EACH_ROW(const struct mishap, mishap, &walk->totals->mishaps) {
        const struct ocltrace_function *function =
            ocltrace_function(walk->facts, (unsigned)mishap->key.function);
        struct work first = {.status = (int32_t)mishap->key.status,
                             .function = function ? function : &unknown,
                             .call_start_ns = mishap->first_ns,
                             .stack = mishap->key.stack,
                             .kernel = catalog_kernel(walk->catalog, mishap->key.kernel_id)};
        if (mishap->key.kind == MISHAP_FAILED_COMMAND)
            count_failures(in, &first, mishap->count);
    }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    /* Any negative status is a failure, and drivers use -1 without meaning the error -1. */
    int32_t status = (int32_t)seen->key.numbers[0];
    rule_find(report, seen, FINDING_FAULT, "%s was enqueued and then ended with %s %s.",
              seen->key.subject, status == -1 ? "an error" : words_status(status), rule_when(seen));
}

RULE(.id = "command-failed", .reads_totals = true, .finished = finished, .end = end,
     .describe = describe)
