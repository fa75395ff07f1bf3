/* A handle that is passed after the program's last reference to it has gone. */
#include "cmd/check/rule.h"

/* What is known of each function. */
struct plans {
    uint32_t handles[OCLTRACE_MAX_FUNCTIONS]; /* a bit for each parameter that takes objects */
    bool is_known[OCLTRACE_MAX_FUNCTIONS], has_callback[OCLTRACE_MAX_FUNCTIONS];
};

/* The driver may still hand a released object to the program, in an answer or to a callback. */
static void lend(struct inspection *in, uint64_t handle)
{
    struct object *object = objects_find(in->walk->objects, handle);
    if (object)
        object->is_lent = true;
}

static void lend_answer(struct inspection *in, const struct ocltrace_value *answer)
{
    size_t width = in->walk->process->pointer_bytes == 4 ? 4 : 8;
    for (size_t at = 0; answer->bytes && answer->count % width == 0 && at < answer->count;
         at += width) {
        uint64_t handle = 0;
        memcpy(&handle, answer->bytes + at, width);
        lend(in, GUINT64_FROM_LE(handle));
    }
}

/* A release that overlaps the call, or is the call, is no earlier than it. */
static bool is_stale(struct inspection *in, const struct object *object,
                     const struct ocltrace_call *call, const struct ocltrace_param *param)
{
    if (!object || object->references || !object->creator || object->released_ns >= call->end_ns ||
        object->released_ns > call->start_ns)
        return false;
    enum object_type type = objects_type_of(param->group);
    return (type == object->type || (objects_is_memory(type) && objects_is_memory(object->type))) &&
           !object->is_lent && rule_sees_every_call(in);
}

static void examine(struct inspection *in, const struct ocltrace_call *call, unsigned index)
{
    const struct ocltrace_value *value = &call->args[index];
    for (size_t i = 0; i < MAX(value->count, 1); i++) {
        const struct object *object =
            objects_find(in->walk->objects, i ? value->numbers[i] : value->number);
        if (!is_stale(in, object, call, &call->function->params[index]))
            continue;
        struct occurrence_key key = {rule_function_name(in, call->function),
                                     .numbers = {object->type}};
        struct occurrence *seen = rule_count(in, key, call->stack, call->start_ns);
        if (seen->count == 1) {
            rule_quote_call(in, seen, call);
            seen->advice = words_intern(
                "The last reference to %s, from %s, was released at %.6f s. A call on it may seem "
                "to work, crash, or reach another object.",
                object->name, object->creator->name, (double)object->released_ns / 1e9);
        }
    }
}

static void learn(struct plans *state, const struct ocltrace_function *function)
{
    state->is_known[function->kind] = true;
    for (unsigned i = 0; i < function->param_count; i++) {
        const struct ocltrace_param *param = &function->params[i];
        state->handles[function->kind] |= (uint32_t)(param->style == STYLE_OBJECT && !param->out)
                                          << i;
        state->has_callback[function->kind] |= param->style == STYLE_FUNCTION;
    }
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    struct plans *state = in->state;
    const struct ocltrace_call *call = &event->call;
    unsigned kind = call->function->kind;
    if (!state->is_known[kind])
        learn(state, call->function);
    for (uint32_t left = state->handles[kind]; left; left &= left - 1)
        examine(in, call, (unsigned)__builtin_ctz(left));

    if (call->function->action == ACTION_QUERY)
        lend_answer(in, ocltrace_arg_by_role(call, ROLE_ANSWER));
    if (state->has_callback[kind] && ocltrace_arg_by_name(call, "notify")->number)
        lend(in, ocltrace_arg(call, 0)->number);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT, "%s was given a released %s %s.", seen->key.subject,
              object_type_words[seen->key.numbers[0]], rule_when(seen));
}

RULE(.id = "use-after-release", .state_size = sizeof(struct plans), .call = take_call,
     .describe = describe)
