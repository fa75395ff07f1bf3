/* Objects that are made when one of their type has been released, and so could have been kept. */
#include "cmd/check/rule.h"
#include "common/api/opencl.h"

enum { FEWEST = 50, LARGEST_FREE_COPY = 65536 };

/* A release is charged only once its object is replaced. The program's last ones are needed, and
 * one of them may take the whole context down. */
struct turnover {
    uint64_t spare[OBJECT_TYPE_COUNT], release_ns[OBJECT_TYPE_COUNT];
};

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
    seen->cost_ns += avoidable_ns(object, call) + release_ns;
}

static void released(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    struct turnover *turnover = in->state;
    if (!call || !is_worth_keeping(object))
        return;
    turnover->spare[object->type]++;
    turnover->release_ns[object->type] += rule_call_ns(call);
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

RULE(.id = "created-in-loop", .hides_behind_kernels = true, .state_size = sizeof(struct turnover),
     .created = created, .released = released, .describe = describe)
