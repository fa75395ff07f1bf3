#include "common/model/attempts.h"

#include "common/api/opencl.h"

#include <fnmatch.h>

static const struct request {
    int32_t status;
    const char *functions, *fallback;
} requests[] = {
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

static const char *fallback_for(const struct ocltrace_call *failed)
{
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        if (requests[i].status == failed->status &&
            fnmatch(requests[i].functions, failed->function->name, 0) == 0)
            return requests[i].fallback;
    return NULL;
}

/* Asking again for as much memory is no fallback: the failure was real, and happened to pass. */
static void conclude(struct attempts *attempts, const struct ocltrace_call *call)
{
    uint64_t size = ocltrace_arg_by_role(call, ROLE_BYTES)->number;
    if (!call->failed && fnmatch(attempts->fallback, call->function->name, 0) == 0 &&
        (!size || size < attempts->last_size || attempts->last_size == UINT64_MAX))
        for (size_t i = 0; i < attempts->count; i++)
            ++*attempts->excused[i];
    attempts->count = 0;
}

void attempts_follow(struct attempts *attempts, const struct ocltrace_call *call, uint64_t *excused)
{
    const char *fallback = call->failed ? fallback_for(call) : NULL;
    enum api_action action = call->function->action;
    if (attempts->count && !fallback && action != ACTION_QUERY && action != ACTION_LIST)
        conclude(attempts, call);
    if (!fallback || !excused)
        return;
    bool has_size = call->function->role_index[ROLE_BYTES] >= 0;
    attempts->fallback = fallback;
    attempts->last_size = has_size ? ocltrace_arg_by_role(call, ROLE_BYTES)->number : UINT64_MAX;
    if (attempts->count < ATTEMPTS_MOST)
        attempts->excused[attempts->count++] = excused;
}
