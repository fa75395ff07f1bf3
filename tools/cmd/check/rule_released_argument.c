/* A kernel does not keep its arguments alive, so a buffer must be held until the launch. */
#include "cmd/check/rule.h"
#include "trace/string_hash.h"

/* A release that overlaps the launch is no earlier than it. */
static bool is_released(const struct inspection *in, struct memory_id id, int64_t time_ns)
{
    const struct object *now = objects_find(in->walk->objects, id.handle);
    bool is_same = now && now->type == id.type && now->number == id.number;
    return !is_same || (!now->references && now->released_ns <= time_ns);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    if (call->function->action != ACTION_LAUNCH || !rule_sees_every_call(in))
        return;
    const GArray *arguments = accesses_of(in->walk->accesses, call);
    EACH_VAL(const struct access, access, arguments) {
        struct memory_id id = access->object;
        if (!objects_is_memory(id.type) || !is_released(in, id, call->start_ns))
            continue;
        const struct object *kernel =
            objects_find(in->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
        if (!kernel || kernel->type != OBJECT_KERNEL || !kernel->references)
            return;
        struct occurrence_key key = {string_intern(kernel->label),
                                     .numbers = {access->argument, id.type}};
        struct occurrence *seen = rule_count(in, key, call->stack, call->start_ns);
        if (seen->count == 1)
            seen->advice = words_intern("Setting %s#%" G_GUINT64_FORMAT
                                        " as an argument does not keep it alive. Release it "
                                        "after the last launch that uses it has been enqueued.",
                                        object_type_words[id.type], id.number);
    }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT, "%s was launched with a released %s as argument %u %s.",
              seen->key.subject, object_type_words[seen->key.numbers[1]],
              (unsigned)seen->key.numbers[0], rule_when(seen));
}

RULE(.id = "released-argument", .call = take_call, .describe = describe)
