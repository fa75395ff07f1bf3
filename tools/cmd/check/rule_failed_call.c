/* Calls that failed, unless the program was only finding out what it can have. */
#include "cmd/check/meanings.h"
#include "cmd/check/probing.h"
#include "cmd/check/rule.h"
#include "common/model/attempts.h"
#include "trace/string_hash.h"

static struct occurrence *count_failure(struct inspection *in, const struct ocltrace_call *call,
                                        bool is_question)
{
    const struct object *kernel =
        objects_look_up(in->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    struct occurrence_key key = {rule_function_name(in, call->function),
                                 kernel && *kernel->label ? string_intern(kernel->label) : NULL,
                                 {(uint32_t)call->status, is_question}};
    struct occurrence *seen = rule_count(in, key, is_question ? 0 : call->stack, call->start_ns);
    const struct landmark *landmark = in->walk->landmark;
    seen->excused += !landmark     ? is_question
                     : is_question ? landmark->count
                                   : MIN(landmark->excused, landmark->count);
    if (seen->is_new) {
        rule_quote_call(in, seen, call);
        seen->advice = meanings_of_call(in->walk, call);
    }
    return seen;
}

static bool is_failed_build(const struct inspection *in, const struct ocltrace_call *call)
{
    const struct build *build = call->build ? catalog_build(in->walk->catalog, call->build) : NULL;
    if (!build && call->build &&
        in->walk->totals) /* it is among the like builds, under another's id */
        return true;
    return build && build->status == BUILD_ERROR;
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    bool counts = call->failed && !is_failed_build(in, call);
    struct occurrence *seen = counts ? count_failure(in, call, probing_is_question(call)) : NULL;
    if (!in->walk->landmark && (seen || rule_has_thread(in, event->thread->number)))
        attempts_follow(rule_thread(in, event->thread->number), call, seen ? &seen->excused : NULL);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    const char *function = seen->key.subject;
    int32_t status = (int32_t)seen->key.numbers[0];
    const char *outcome =
        status ? words_intern("failed with %s", words_status(status)) : "returned NULL";
    const char *kernel = seen->key.detail ? words_intern(" for %s", seen->key.detail) : "";
    if (seen->excused == seen->count)
        rule_find_harmless(report, seen, "%s%s %s %s, as the program probed for what it can have.",
                           function, kernel, outcome, rule_times(seen->count));
    else
        rule_find(report, seen, FINDING_FAULT, "%s%s %s %s.", function, kernel, outcome,
                  rule_when(seen));
}

RULE(.id = "failed-call", .reads_totals = true, .thread_size = sizeof(struct attempts),
     .call = take_call, .describe = describe)
