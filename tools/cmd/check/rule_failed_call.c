/* Calls that failed, unless the program was only finding out what it can have. */
#include "cmd/check/meanings.h"
#include "cmd/check/probing.h"
#include "cmd/check/rule.h"
#include "common/model/attempts.h"
#include "trace/string_hash.h"

enum { RELEASE_OF_NULL = 2 }; /* in the place of `is_question` in a key */

static bool releases_null(const struct ocltrace_call *call)
{
    return call->function->action == ACTION_RELEASE && !ocltrace_arg(call, 0)->number;
}

struct circumstances {
    GHashTable *origins;
    struct sources sources;
};

static const char *explain(struct inspection *in, const struct ocltrace_call *call)
{
    struct circumstances *known = in->state;
    return meanings_of_call(&(struct failure){in->walk, call, known->origins, &known->sources,
                                              !in->walk->totals && rule_sees_every_call(in)});
}

static struct occurrence *count_failure(struct inspection *in, const struct ocltrace_call *call,
                                        bool is_question)
{
    const struct object *kernel =
        objects_look_up(in->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    struct occurrence_key key = {
        rule_function_name(in, call->function),
        kernel && *kernel->label ? string_intern(kernel->label) : NULL,
        {(uint32_t)call->status, releases_null(call) ? RELEASE_OF_NULL : is_question}};
    struct occurrence *seen = rule_count(in, key, is_question ? 0 : call->stack, call->start_ns);
    const struct landmark *landmark = in->walk->landmark;
    seen->excused += !landmark     ? is_question
                     : is_question ? landmark->count
                                   : MIN(landmark->excused, landmark->count);
    if (seen->is_new) {
        rule_quote_call(in, seen, call);
        seen->advice = explain(in, call);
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

static void begin(struct inspection *in)
{
    ((struct circumstances *)in->state)->origins = origins_new();
}

/* Where calls are missing, a handle may have come to mean another object. */
static void created(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    GHashTable *origins = ((struct circumstances *)in->state)->origins;
    if (!in->walk->totals && rule_sees_every_call(in))
        origins_add(origins, in->walk->objects, object, call);
    else
        g_hash_table_remove_all(origins);
}

static void released(struct inspection *in, struct object *object,
                     const struct ocltrace_call *call G_GNUC_UNUSED)
{
    origins_remove(((struct circumstances *)in->state)->origins, object);
}

static void end(struct inspection *in)
{
    struct circumstances *known = in->state;
    g_hash_table_unref(known->origins);
    sources_clear(&known->sources);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    const char *function = seen->key.subject;
    int32_t status = (int32_t)seen->key.numbers[0];
    const char *outcome =
        status ? words_intern("failed with %s", words_status(status)) : "returned NULL";
    const char *kernel = seen->key.detail ? words_intern(" for %s", seen->key.detail) : "";
    if (seen->key.numbers[1] == RELEASE_OF_NULL)
        rule_find(report, seen, FINDING_NOTE, "%s was given NULL %s, which it refused harmlessly.",
                  function, rule_when(seen));
    else if (seen->excused == seen->count)
        rule_find_harmless(report, seen, "%s%s %s %s, as the program probed for what it can have.",
                           function, kernel, outcome, rule_times(seen->count));
    else
        rule_find(report, seen, FINDING_FAULT, "%s%s %s %s.", function, kernel, outcome,
                  rule_when(seen));
}

RULE(.id = "failed-call", .reads_totals = true, .may_hide_faults = true,
     .thread_size = sizeof(struct attempts), .state_size = sizeof(struct circumstances),
     .begin = begin, .call = take_call, .created = created, .released = released, .end = end,
     .describe = describe)
