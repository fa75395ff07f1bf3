/* Objects that are made when one of their type has been released, and so could have been kept. */
#include "cmd/check/rule.h"
#include "common/api/opencl.h"

enum { FEWEST = 50, LARGEST_FREE_COPY = 65536, BACKLOG_NS = 200000 };

/* A release is charged only once its object is replaced. The program's last ones are needed, and
 * one of them may take the whole context down. */
struct turnover {
    uint64_t spare[OBJECT_TYPE_COUNT], release_ns[OBJECT_TYPE_COUNT];
    GHashTable *costs;           /* this process's nanoseconds, by occurrence */
    double launches, backlogged; /* that were timed, and that found the device far behind */
};

static void begin(struct inspection *in)
{
    ((struct turnover *)in->state)->costs = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

/* Events and sub-buffers are meant to be short-lived, and programs have a rule of their own. */
static bool is_worth_keeping(const struct object *object)
{
    return object->creator &&
           (object->type == OBJECT_CONTEXT || object->type == OBJECT_QUEUE ||
            object->type == OBJECT_KERNEL || object->type == OBJECT_SAMPLER || object->size);
}

/* Copying the host's data in would take as long for a buffer that was kept. */
static uint64_t avoidable_ns(const struct object *object, const struct ocltrace_call *call)
{
    bool copies = object->size > LARGEST_FREE_COPY &&
                  ocltrace_arg_by_name(call, "flags")->number & CL_MEM_COPY_HOST_PTR;
    return copies ? 0 : rule_call_ns(call);
}

static void created(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    struct turnover *turnover = in->state;
    if (!turnover->spare[object->type] || !is_worth_keeping(object))
        return;
    uint64_t release_ns = turnover->release_ns[object->type] / turnover->spare[object->type]--;
    turnover->release_ns[object->type] -= release_ns;
    struct occurrence_key key = {rule_function_name(in, call->function), .numbers = {object->type}};
    struct occurrence *seen = rule_count(in, key, call->stack, call->start_ns);
    seen->bytes += object->size;
    uint64_t *cost_ns = g_hash_table_lookup(turnover->costs, seen);
    if (!cost_ns)
        g_hash_table_insert(turnover->costs, seen, cost_ns = g_new0(uint64_t, 1));
    *cost_ns += avoidable_ns(object, call) + release_ns;
}

static void released(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    struct turnover *turnover = in->state;
    if (!call || !is_worth_keeping(object))
        return;
    turnover->spare[object->type]++;
    turnover->release_ns[object->type] += rule_call_ns(call);
}

static void finished(struct inspection *in, const struct work *work)
{
    struct turnover *turnover = in->state;
    double weight =
        work->kind == WORK_KERNEL && work->outcome == WORK_TIMED ? (double)MAX(work->period, 1) : 0;
    turnover->launches += weight;
    if (weight > 0 && work->start_ns - BACKLOG_NS > work->call_end_ns)
        turnover->backlogged += weight;
}

/* The host's time costs nothing while the device has a backlog. */
static void end(struct inspection *in)
{
    struct turnover *turnover = in->state;
    double share = 1 - turnover->backlogged / MAX(turnover->launches, 1);
    GHashTableIter each;
    void *seen, *ns;
    for (g_hash_table_iter_init(&each, turnover->costs); g_hash_table_iter_next(&each, &seen, &ns);)
        ((struct occurrence *)seen)->cost_ns +=
            (uint64_t)MIN((double)*(uint64_t *)ns * share, 0x1p62);
    g_hash_table_unref(turnover->costs);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    if (seen->most_in_process < FEWEST)
        return;
    const char *size =
        seen->bytes ? words_intern(" of %s on average", units_bytes(seen->bytes / seen->count).text)
                    : "";
    rule_find_waste(report, seen, "Create them once, before the loop, and use them again.",
                    "%s made %s%s in place of ones just released", seen->key.subject,
                    words_count(seen->count, rule_noun((enum object_type)seen->key.numbers[0])),
                    size);
}

RULE(.id = "created-in-loop", .state_size = sizeof(struct turnover), .begin = begin,
     .finished = finished, .end = end, .created = created, .released = released,
     .describe = describe)
