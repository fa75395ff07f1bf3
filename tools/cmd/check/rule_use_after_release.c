/* A handle that is passed after the program's last reference to it has gone. */
#include "cmd/check/rule.h"

#include "common/model/stale.h"

struct search {
    struct stale stale;
    const struct ocltrace_call *call;
};

static void count_use(const struct object *object, void *context)
{
    struct inspection *in = context;
    if (!rule_sees_making(in, object->type))
        return;
    const struct ocltrace_call *call = ((struct search *)in->state)->call;
    struct occurrence_key key = {rule_function_name(in, call->function), .numbers = {object->type}};
    struct occurrence *seen = rule_count(in, key, call->stack, call->start_ns);
    if (!seen->is_new)
        return;
    rule_quote_call(in, seen, call);
    seen->advice = words_intern(
        "The last reference to %s, from %s, was released at %.6f s. A call on it may seem "
        "to work, crash, or reach another object.",
        object->name, object->creator->name, (double)object->released_ns / 1e9);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    struct search *search = in->state;
    search->stale.objects = in->walk->objects;
    search->stale.pointer_bytes = in->walk->process->pointer_bytes;
    search->call = &event->call;
    if (rule_sees_every_call(in))
        stale_each_handle(&search->stale, &event->call, count_use, in);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT, "%s was given a released %s %s.", seen->key.subject,
              object_type_words[seen->key.numbers[0]], rule_when(seen));
}

RULE(.id = "use-after-release", .reads_totals = true, .state_size = sizeof(struct search),
     .call = take_call, .describe = describe)
