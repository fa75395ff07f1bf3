/* Calls that failed, unless the program was only finding out what it can have. */
#include "cmd/check/meanings.h"
#include "cmd/check/probing.h"
#include "cmd/check/rule.h"
#include "trace/string_hash.h"

enum { MOST_ATTEMPTS = 64 };

/* A thread's latest calls, while they are all requests that met a limit. */
struct attempts {
    const char *fallback;
    uint64_t last_size;
    size_t count;
    struct occurrence *seen[MOST_ATTEMPTS];
};

/* Asking again for as much memory is no fallback: the failure was real, and happened to pass. */
static void follow_attempts(struct attempts *attempts, const struct ocltrace_call *call)
{
    uint64_t size = ocltrace_arg_by_role(call, ROLE_BYTES)->number;
    if (!call->failed && g_pattern_match_simple(attempts->fallback, call->function->name) &&
        (!size || size < attempts->last_size || attempts->last_size == UINT64_MAX))
        for (size_t i = 0; i < attempts->count; i++)
            attempts->seen[i]->excused++;
    attempts->count = 0;
}

static void add_attempt(struct attempts *attempts, struct occurrence *seen,
                        const struct ocltrace_call *call, const char *fallback)
{
    bool has_size = call->function->role_index[ROLE_BYTES] >= 0;
    attempts->fallback = fallback;
    attempts->last_size = has_size ? ocltrace_arg_by_role(call, ROLE_BYTES)->number : UINT64_MAX;
    if (attempts->count < MOST_ATTEMPTS)
        attempts->seen[attempts->count++] = seen;
}

static struct occurrence *count_failure(struct inspection *in, const struct ocltrace_call *call,
                                        bool is_question)
{
    const struct object *kernel =
        objects_find(in->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    struct occurrence_key key = {rule_function_name(in, call->function),
                                 kernel && *kernel->label ? string_intern(kernel->label) : NULL,
                                 {(uint32_t)call->status, is_question}};
    struct occurrence *seen = rule_count(in, key, is_question ? 0 : call->stack, call->start_ns);
    seen->excused += is_question;
    if (seen->count == 1) {
        rule_quote_call(in, seen, call);
        seen->advice = meanings_of_call(in->walk, call);
    }
    return seen;
}

static bool is_failed_build(const struct inspection *in, const struct ocltrace_call *call)
{
    const struct build *build = call->build ? catalog_build(in->walk->catalog, call->build) : NULL;
    return build && build->status == BUILD_ERROR;
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    struct attempts *attempts = rule_thread(in, event->thread->number);
    const char *fallback = call->failed ? probing_fallback(call) : NULL;
    if (attempts->count && !fallback && call->function->action != ACTION_QUERY &&
        call->function->action != ACTION_LIST)
        follow_attempts(attempts, call);
    if (!call->failed || is_failed_build(in, call))
        return;
    struct occurrence *seen = count_failure(in, call, probing_is_question(call));
    if (fallback)
        add_attempt(attempts, seen, call, fallback);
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

RULE(.id = "failed-call", .thread_size = sizeof(struct attempts), .call = take_call,
     .describe = describe)
