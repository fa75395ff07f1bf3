/* Handles that are NULL, released, of the wrong type, or of different contexts. */
#include "cmd/check/causes.h"
#include "common/api/opencl.h"

#include <inttypes.h>

static const struct {
    int32_t status;
    enum object_type type;
} refusals[] = {
    {CL_INVALID_CONTEXT, OBJECT_CONTEXT},
    {CL_INVALID_DEVICE, OBJECT_DEVICE},
    {CL_INVALID_COMMAND_QUEUE, OBJECT_QUEUE},
    {CL_INVALID_MEM_OBJECT, OBJECT_MEM},
    {CL_INVALID_MEM_OBJECT, OBJECT_IMAGE},
    {CL_INVALID_SAMPLER, OBJECT_SAMPLER},
    {CL_INVALID_PROGRAM, OBJECT_PROGRAM},
    {CL_INVALID_KERNEL, OBJECT_KERNEL},
    {CL_INVALID_EVENT, OBJECT_EVENT},
    {CL_INVALID_EVENT_WAIT_LIST, OBJECT_EVENT},
    {CL_INVALID_COMMAND_BUFFER_KHR, OBJECT_COMMAND_BUFFER},
};

static bool is_refused(const struct failure *failure, const struct ocltrace_param *param)
{
    /* A command buffer's commands take NULL for their queue. */
    if (param->style != STYLE_OBJECT || param->out ||
        (param->role == ROLE_QUEUE && failure->call->function->action == ACTION_RECORD))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        if (refusals[i].status == failure->call->status &&
            refusals[i].type == objects_type_of(param->group))
            return true;
    return false;
}

static bool fits(const struct object *object, const struct ocltrace_param *param)
{
    enum object_type type = objects_type_of(param->group);
    if (type == OBJECT_MEM && g_str_has_suffix(param->name, "buffer"))
        type = OBJECT_BUFFER;
    return object->type == type || (type == OBJECT_MEM && objects_is_memory(object->type)) ||
           (object->type == OBJECT_MEM && objects_is_memory(type));
}

static const char *flaw_of(const struct failure *failure, const struct ocltrace_param *param,
                           uint64_t handle)
{
    const struct object *object = objects_look_up(failure->walk->objects, handle);
    if (!handle)
        return "NULL";
    if (!object || !object->creator || !failure->has_history)
        return NULL;
    if (!object->references)
        return object->released_ns < failure->call->start_ns
                   ? words_intern("%s, which was released at %.6f s", object->name,
                                  (double)object->released_ns / 1e9)
                   : NULL;
    if (object->is_from_failure && object->type != OBJECT_PROGRAM)
        return words_intern("%s, from a call that failed", object->name);
    return fits(object, param) ? NULL
                               : words_intern("%s, which is of the wrong type", object->name);
}

static const char *bad_handle(const struct failure *failure)
{
    const struct ocltrace_call *call = failure->call;
    for (unsigned i = 0; i < call->function->param_count; i++) {
        const struct ocltrace_param *param = &call->function->params[i];
        const struct ocltrace_value *value = &call->args[i];
        if (!is_refused(failure, param))
            continue;
        /* A kernel of one device can be asked about without naming it. */
        bool is_optional = i && call->function->action == ACTION_QUERY && !value->number;
        const char *flaw = param->wire == WIRE_HANDLE && !is_optional
                               ? flaw_of(failure, param, value->number)
                               : NULL;
        if (flaw)
            return words_intern("`%s` is %s.", param->name, flaw);
        for (size_t j = 0; value->numbers && j < value->count; j++)
            if ((flaw = flaw_of(failure, param, value->numbers[j])))
                return words_intern("`%s[%zu]` is %s.", param->name, j, flaw);
    }
    return NULL;
}

static const char *bad_count(const struct failure *failure)
{
    uint64_t count = failure_number(failure, "num_events");
    bool is_null = ocltrace_arg_by_role(failure->call, ROLE_WAIT_LIST)->pointee == OCLTRACE_NULL;
    if (count && is_null)
        return words_intern("The wait list is NULL, but its count is %" PRIu64 ".", count);
    return !count && !is_null ? "The wait list's count is 0, so the list must be NULL." : NULL;
}

static const char *mixed_contexts(const struct failure *failure)
{
    const struct ocltrace_call *call = failure->call;
    const struct object *first = NULL;
    uint64_t context = 0;
    for (unsigned i = 0; i < call->function->param_count; i++) {
        const struct ocltrace_param *param = &call->function->params[i];
        const struct object *object =
            param->style == STYLE_OBJECT && !param->out
                ? objects_look_up(failure->walk->objects, call->args[i].number)
                : NULL;
        uint64_t own = object ? origins_find(failure->origins, object->handle)->context : 0;
        if (own && first && own != context)
            return words_intern("%s belongs to context#%" PRIu64 ", and %s to context#%" PRIu64 ".",
                                first->name, context, object->name, own);
        if (own && !first) {
            first = object;
            context = own;
        }
    }
    return NULL;
}

const char *causes_of_handles(const struct failure *failure)
{
    int32_t status = failure->call->status;
    const char *cause = bad_handle(failure);
    if (!cause && status == CL_INVALID_EVENT_WAIT_LIST)
        return bad_count(failure);
    return !cause && status == CL_INVALID_CONTEXT ? mixed_contexts(failure) : cause;
}
