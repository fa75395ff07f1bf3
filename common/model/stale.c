#include "common/model/stale.h"
#include "common/format/word.h"

#include <string.h>
#include <sys/param.h>

static void lend(struct stale *stale, uint64_t handle)
{
    struct object *object = objects_look_up(stale->objects, handle);
    if (object)
        object->is_lent = true;
}

static void lend_answer(struct stale *stale, const struct ocltrace_value *answer)
{
    size_t width = stale->pointer_bytes == 4 ? 4 : 8;
    for (size_t at = 0; answer->count % width == 0 && at < answer->count; at += width)
        lend(stale, word_at(answer->bytes + at, width));
}

/* A release that overlaps the call, or is the call, is no earlier than it. */
static bool is_stale(const struct object *object, const struct ocltrace_call *call,
                     const struct ocltrace_param *param)
{
    if (!object || object->references || !object->creator || object->is_lent ||
        object->released_ns >= call->end_ns || object->released_ns > call->start_ns)
        return false;
    enum object_type type = objects_type_of(param->group);
    return type == object->type || (objects_is_memory(type) && objects_is_memory(object->type));
}

static void learn(struct stale *stale, const struct ocltrace_function *function)
{
    stale->is_known[function->kind] = true;
    for (unsigned i = 0; i < function->param_count; i++) {
        const struct ocltrace_param *param = &function->params[i];
        stale->handles[function->kind] |= (uint32_t)(param->style == STYLE_OBJECT && !param->out)
                                          << i;
        stale->has_callback[function->kind] |= param->style == STYLE_FUNCTION;
    }
}

void stale_each_handle(struct stale *stale, const struct ocltrace_call *call,
                       void (*visit)(const struct object *object, void *context), void *context)
{
    unsigned kind = call->function->kind;
    if (!stale->is_known[kind])
        learn(stale, call->function);
    for (uint32_t left = stale->handles[kind]; left; left &= left - 1) {
        int index = __builtin_ctz(left);
        const struct ocltrace_value *value = &call->args[index];
        for (size_t i = 0; i < MAX(value->count, 1); i++) {
            const struct object *object =
                objects_look_up(stale->objects, i ? value->numbers[i] : value->number);
            if (is_stale(object, call, &call->function->params[index]))
                visit(object, context);
        }
    }
    if (call->function->action == ACTION_QUERY)
        lend_answer(stale, ocltrace_arg_by_role(call, ROLE_ANSWER));
    if (stale->has_callback[kind] && ocltrace_arg_by_name(call, "notify")->number)
        lend(stale, ocltrace_arg(call, 0)->number);
}

/* A release that overlaps the launch is no earlier than it. */
static bool is_released(struct objects *objects, struct memory_id id, int64_t time_ns)
{
    const struct object *now = objects_look_up(objects, id.handle);
    bool is_same = now && now->type == id.type && now->number == id.number;
    return !is_same || (!now->references && now->released_ns <= time_ns);
}

void stale_each_argument(struct objects *objects, struct accesses *accesses,
                         const struct ocltrace_call *call,
                         void (*visit)(const struct object *kernel, const struct access *argument,
                                       void *context),
                         void *context)
{
    if (call->function->action != ACTION_LAUNCH)
        return;
    const struct object *kernel =
        objects_look_up(objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    if (!kernel || kernel->type != OBJECT_KERNEL || !kernel->references)
        return;
    const struct array *arguments = accesses_of(accesses, call);
    for (size_t i = 0; i < arguments->count; i++) {
        const struct access *argument = &ARRAY_AT(arguments, struct access, i);
        if (objects_is_memory(argument->object.type) &&
            is_released(objects, argument->object, call->start_ns))
            visit(kernel, argument, context);
    }
}
