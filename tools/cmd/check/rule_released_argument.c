/* A kernel does not keep its arguments alive, so a buffer must be held until the launch. */
#include "cmd/check/rule.h"
#include "common/model/stale.h"
#include "trace/string_hash.h"

struct launch {
    struct inspection *in;
    uint64_t stack, count;
    int64_t time_ns;
};

static void count_argument(const struct object *kernel, const struct access *argument,
                           void *context)
{
    const struct launch *launch = context;
    struct memory_id id = argument->object;
    if (!rule_sees_making(launch->in, id.type % OBJECT_TYPE_COUNT))
        return;
    struct occurrence_key key = {string_intern(kernel->label),
                                 .numbers = {argument->argument, id.type}};
    struct occurrence *seen =
        rule_count_many(launch->in, key, launch->stack, launch->time_ns, launch->count);
    if (seen->is_new)
        seen->advice = words_intern("Setting %s#%" G_GUINT64_FORMAT
                                    " as an argument does not keep it alive. Release it "
                                    "after the last launch that uses it has been enqueued.",
                                    object_type_words[id.type], id.number);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    if (!in->walk->totals && rule_sees_every_call(in))
        stale_each_argument(in->walk->objects, in->walk->accesses, call, count_argument,
                            &(struct launch){in, call->stack, 1, call->start_ns});
}

static void end(struct inspection *in)
{
    if (!in->walk->totals || !rule_sees_every_call(in))
        return;
    EACH_ROW(const struct mishap, mishap, &in->walk->totals->mishaps) {
        const struct kernel *kernel = catalog_kernel(in->walk->catalog, mishap->key.kernel_id);
        struct access argument = {
            .object = {(enum object_type)mishap->key.type, .number = mishap->object_number},
            .argument = (unsigned)mishap->key.argument};
        if (mishap->key.kind == MISHAP_RELEASED_ARGUMENT)
            count_argument(
                &(struct object){.label = kernel ? kernel->name : "A kernel"}, &argument,
                &(struct launch){in, mishap->key.stack, mishap->count, mishap->first_ns});
    }
}

static bool wants(const struct ocltrace_function *function)
{
    return function->action == ACTION_LAUNCH;
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT, "%s was launched with a released %s as argument %u %s.",
              seen->key.subject, object_type_words[seen->key.numbers[1]],
              (unsigned)seen->key.numbers[0], rule_when(seen));
}

RULE(.id = "released-argument", .reads_totals = true, .wants = wants, .call = take_call, .end = end,
     .describe = describe)
