#include "cmd/check/probing.h"

#include "common/api/opencl.h"
#include "output/decode/constants.h"

#include <glib.h>

struct excuse {
    int32_t status;
    const char *functions;
};

static const struct excuse questions[] = {
    {CL_PLATFORM_NOT_FOUND_KHR, "*"},
    {CL_DEVICE_NOT_FOUND, "*"},
    {CL_DEVICE_NOT_AVAILABLE, "clCreateContextFromType"},
    {CL_INVALID_PLATFORM, "clCreateContextFromType"},
    {CL_INVALID_DEVICE_TYPE, "*"},
    {CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "*"},
    {CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "clGetGLContextInfoKHR"},
    {CL_INVALID_OPERATION, "clGet*"},
    {CL_INVALID_VALUE, "clGet*Info*"},
};

/* An unknown query and too little room get the same error, so this takes certain knowledge. */
static bool gave_too_little_room(const struct ocltrace_call *call)
{
    int query = call->function->role_index[ROLE_QUERY];
    if (query < 0 || ocltrace_arg_by_role(call, ROLE_ANSWER)->pointee == OCLTRACE_NULL)
        return false;
    const struct constant *key = constants_find(
        constants_group(call->function->params[query].group), call->args[query].number);
    uint64_t room = ocltrace_arg_by_name(call, "param_value_size")->number;
    return key &&
           (key->value == CL_PROGRAM_BUILD_LOG || (!key->type.is_list && room < key->type.width));
}

bool probing_is_question(const struct ocltrace_call *failed)
{
    for (size_t i = 0; i < G_N_ELEMENTS(questions); i++)
        if (questions[i].status == failed->status &&
            g_pattern_match_simple(questions[i].functions, failed->function->name))
            return !(failed->status == CL_INVALID_VALUE && gave_too_little_room(failed));
    return false;
}
