#include "cmd/check/probing.h"

#include "common/api/opencl.h"
#include "output/decode/constants.h"

#include <glib.h>

struct excuse {
    int32_t status;
    const char *functions, *fallback;
};

static const struct excuse questions[] = {
    {CL_PLATFORM_NOT_FOUND_KHR, "*", NULL},
    {CL_DEVICE_NOT_FOUND, "*", NULL},
    {CL_DEVICE_NOT_AVAILABLE, "clCreateContextFromType", NULL},
    {CL_INVALID_PLATFORM, "clCreateContextFromType", NULL},
    {CL_INVALID_DEVICE_TYPE, "*", NULL},
    {CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "*", NULL},
    {CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "clGetGLContextInfoKHR", NULL},
    {CL_INVALID_OPERATION, "clGet*", NULL},
    {CL_INVALID_VALUE, "clGet*Info*", NULL},
};

static const struct excuse requests[] = {
    {CL_INVALID_BUFFER_SIZE, "clCreateBuffer*", "clCreateBuffer*"},
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "clCreateBuffer*", "clCreateBuffer*"},
    {CL_OUT_OF_RESOURCES, "clCreateBuffer*", "clCreateBuffer*"},
    {CL_OUT_OF_HOST_MEMORY, "clCreateBuffer*", "clCreateBuffer*"},
    {CL_SUCCESS, "clSVMAlloc", "clSVMAlloc"},
    {CL_IMAGE_FORMAT_NOT_SUPPORTED, "clCreateImage*", "clCreate*"},
    {CL_INVALID_QUEUE_PROPERTIES, "clCreateCommandQueue*", "clCreateCommandQueue*"},
    {CL_INVALID_BINARY, "clCreateProgramWithBinary", "clCreateProgramWith*"},
    {CL_DEVICE_NOT_AVAILABLE, "clCreateContext", "clCreateContext*"},
    {CL_DEVICE_PARTITION_FAILED, "clCreateSubDevices*", "clCreate*"},
    {CL_INVALID_VALUE, "clCreateSubDevices*", "clCreate*"},
};

static const struct excuse *find(const struct excuse *excuses, size_t count,
                                 const struct ocltrace_call *call)
{
    for (size_t i = 0; i < count; i++)
        if (excuses[i].status == call->status &&
            g_pattern_match_simple(excuses[i].functions, call->function->name))
            return &excuses[i];
    return NULL;
}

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
    return find(questions, G_N_ELEMENTS(questions), failed) &&
           !(failed->status == CL_INVALID_VALUE && gave_too_little_room(failed));
}

const char *probing_fallback(const struct ocltrace_call *failed)
{
    const struct excuse *request = find(requests, G_N_ELEMENTS(requests), failed);
    return request ? request->fallback : NULL;
}
