#include "common/model/sync_calls.h"

#include "common/api/opencl.h"

#include <string.h>

enum sync_effect sync_effect_of(const struct ocltrace_function *function)
{
    static const struct {
        const char *prefix;
        enum sync_effect effect;
    } effects[] = {
        {"clFinish", SYNC_FINISHES},
        {"clWaitForEvents", SYNC_WAITS},
        {"clGetEventInfo", SYNC_POLLS},
        {"clGetEventProfilingInfo", SYNC_ASKS_TIMES},
        {"clSetEventCallback", SYNC_SETS_CALLBACK},
        {"clSetUserEventStatus", SYNC_SETS_EVENT},
        {"clSetCommandQueueProperty", SYNC_SETS_QUEUE},
        {"clCreateUserEvent", SYNC_MAKES_USER_EVENT},
        {"clEnqueueMarker", SYNC_MARKER},
        {"clEnqueueBarrier", SYNC_BARRIER},
        {"clEnqueueWaitForEvents", SYNC_BARRIER},
        {"clEnqueueWaitSemaphores", SYNC_WAITS_FOR_SEMAPHORE},
    };
    for (size_t i = 0; i < sizeof effects / sizeof *effects; i++)
        if (strncmp(function->name, effects[i].prefix, strlen(effects[i].prefix)) == 0)
            return effects[i].effect;
    return SYNC_NONE;
}

int32_t sync_polled_status(const struct ocltrace_call *call, int32_t otherwise)
{
    const struct ocltrace_value *answer = ocltrace_arg_by_role(call, ROLE_ANSWER);
    int32_t status = otherwise;
    if (ocltrace_arg_by_role(call, ROLE_QUERY)->number == CL_EVENT_COMMAND_EXECUTION_STATUS &&
        answer->bytes && answer->count >= sizeof status)
        memcpy(&status, answer->bytes, sizeof status);
    return status;
}

bool sync_sets_up_queue(const struct ocltrace_function *function)
{
    return function->api_class == CLASS_QUEUE && ocltrace_param_index(function, "properties") >= 0;
}

bool sync_names_out_of_order(const struct ocltrace_call *call)
{
    const struct ocltrace_value *properties = ocltrace_arg_by_name(call, "properties");
    uint64_t flags = properties->count ? 0 : properties->number;
    for (size_t i = 0; properties->numbers && i + 1 < properties->count; i += 2)
        if (properties->numbers[i] == CL_QUEUE_PROPERTIES)
            flags = properties->numbers[i + 1];
    return flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}
