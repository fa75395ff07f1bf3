#include "replay/run/treatment.h"

#include <glib.h>

/* By part of the name. Queries are never refused. */
static const struct {
    const char *part, *reason;
} refusals[] = {
    {"GL", "it shares objects with OpenGL or EGL"},
    {"VA_API", "it shares surfaces with VA-API"},
    {"Gralloc", "it shares memory with Android's graphics"},
    {"External", "it shares memory with another API"},
    {"Import", "it shares memory with another API"},
    {"Semaphore", "it uses semaphores"},
    {"Native", "it runs a function of its own as a kernel"},
    {"Mutable", "it changes a command buffer"},
    {"Remap", "it changes a command buffer"},
    {"DefaultDevice", "it has a queue on the device"},
    {"clSetCommandQueueProperty", "it changes the properties of a queue"},
};

#define AS(name, treatment, twin) [CALL_##name] = {TREAT_##treatment, CALL_##twin, NULL}
#define OWN(name, treatment) [CALL_##name] = {TREAT_##treatment, CALL_##name, NULL}

/* Every extension that is not refused, and each core function that its row does not settle. */
static const struct treatment listed[CALL_COUNT] = {
    OWN(clFlush, FLUSH),
    OWN(clCreateUserEvent, USER_EVENT),
    OWN(clSetUserEventStatus, SET_EVENT),
    OWN(clSetEventCallback, CALLBACK),
    OWN(clGetEventInfo, POLL),
    OWN(clGetEventProfilingInfo, POLL),
    OWN(clSetProgramSpecializationConstant, CONSTANT),
    AS(clCreateBufferWithProperties, MEMORY, clCreateBuffer),
    AS(clCreateImageWithProperties, MEMORY, clCreateImage),
    AS(clEnqueueWaitForEvents, ENQUEUE, clEnqueueBarrierWithWaitList),
    AS(clEnqueueSVMMigrateMem, ENQUEUE, clEnqueueMarkerWithWaitList),

    OWN(clCreateCommandQueueWithPropertiesKHR, QUEUE),
    OWN(clCreateProgramWithILKHR, PROGRAM),
    OWN(clSetMemObjectDestructorAPPLE, SKIP),
    OWN(clSetPerfHintQCOM, SKIP),
    AS(clEnqueueMigrateMemObjectEXT, ENQUEUE, clEnqueueMigrateMemObjects),
    AS(clEnqueueCopyBufferP2PAMD, ENQUEUE, clEnqueueCopyBuffer),
    AS(clCreateBufferWithPropertiesINTEL, MEMORY, clCreateBuffer),
    AS(clCreateImageWithPropertiesINTEL, MEMORY, clCreateImage),

    OWN(clCreateCommandBufferKHR, COMMAND_BUFFER),
    OWN(clFinalizeCommandBufferKHR, SKIP),
    OWN(clEnqueueCommandBufferKHR, UNROLL),
    OWN(clCommandBarrierWithWaitListKHR, SKIP),
    AS(clCommandNDRangeKernelKHR, RECORD, clEnqueueNDRangeKernel),
    AS(clCommandCopyBufferKHR, RECORD, clEnqueueCopyBuffer),
    AS(clCommandCopyBufferRectKHR, RECORD, clEnqueueCopyBufferRect),
    AS(clCommandCopyBufferToImageKHR, RECORD, clEnqueueCopyBufferToImage),
    AS(clCommandCopyImageKHR, RECORD, clEnqueueCopyImage),
    AS(clCommandCopyImageToBufferKHR, RECORD, clEnqueueCopyImageToBuffer),
    AS(clCommandFillBufferKHR, RECORD, clEnqueueFillBuffer),
    AS(clCommandFillImageKHR, RECORD, clEnqueueFillImage),
    AS(clCommandSVMMemcpyKHR, RECORD, clEnqueueSVMMemcpy),
    AS(clCommandSVMMemFillKHR, RECORD, clEnqueueSVMMemFill),

    OWN(clHostMemAllocINTEL, MEMORY),
    OWN(clDeviceMemAllocINTEL, MEMORY),
    OWN(clSharedMemAllocINTEL, MEMORY),
    OWN(clMemFreeINTEL, FREE),
    OWN(clMemBlockingFreeINTEL, FREE),
    OWN(clSetKernelArgMemPointerINTEL, ARGUMENT),
    OWN(clEnqueueMemcpyINTEL, ENQUEUE),
    OWN(clEnqueueMemFillINTEL, ENQUEUE),
    OWN(clEnqueueMemsetINTEL, ENQUEUE),
    AS(clEnqueueMigrateMemINTEL, ENQUEUE, clEnqueueMarkerWithWaitList),
    AS(clEnqueueMemAdviseINTEL, ENQUEUE, clEnqueueMarkerWithWaitList),

    AS(clSVMAllocARM, MEMORY, clSVMAlloc),
    OWN(clSVMFreeARM, FREE),
    OWN(clEnqueueSVMFreeARM, FREE),
    AS(clEnqueueSVMMemcpyARM, ENQUEUE, clEnqueueSVMMemcpy),
    AS(clEnqueueSVMMemFillARM, ENQUEUE, clEnqueueSVMMemFill),
    AS(clEnqueueSVMMapARM, ENQUEUE, clEnqueueSVMMap),
    AS(clEnqueueSVMUnmapARM, ENQUEUE, clEnqueueSVMUnmap),
    AS(clSetKernelArgSVMPointerARM, ARGUMENT, clSetKernelArgSVMPointer),
    AS(clSetKernelExecInfoARM, ARGUMENT, clSetKernelExecInfo),
};

static enum treatment_kind by_row(enum call_id id)
{
    static const enum treatment_kind creations[CLASS_COUNT] = {
        [CLASS_DEVICE] = TREAT_SKIP,   [CLASS_CONTEXT] = TREAT_CONTEXT,
        [CLASS_QUEUE] = TREAT_QUEUE,   [CLASS_MEMORY] = TREAT_MEMORY,
        [CLASS_KERNEL] = TREAT_KERNEL, [CLASS_PROGRAM] = TREAT_PROGRAM,
    };
    const struct api_function *function = &api_functions[id];
    switch (function->action) {
    case ACTION_CREATE:
        return creations[function->class];
    case ACTION_BUILD:
        return TREAT_PROGRAM;
    case ACTION_FREE:
        return TREAT_FREE;
    case ACTION_WAIT:
        return TREAT_WAIT;
    default:
        return api_find_role(id, ROLE_QUEUE) == 0 ? TREAT_ENQUEUE
               : function->class == CLASS_KERNEL  ? TREAT_ARGUMENT
                                                  : TREAT_SKIP;
    }
}

struct treatment treatment_of(const struct ocltrace_function *function)
{
    enum call_id id = api_find(function->name);
    enum api_action action = id < CALL_COUNT ? api_functions[id].action : function->action;
    if (id < CALL_COUNT && listed[id].kind != TREAT_REFUSE)
        return listed[id];
    if (action == ACTION_QUERY || action == ACTION_LIST)
        return (struct treatment){TREAT_SKIP, id, NULL};
    if (action == ACTION_RETAIN || action == ACTION_RELEASE)
        return (struct treatment){action == ACTION_RETAIN ? TREAT_RETAIN : TREAT_RELEASE, id, NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        if (strstr(function->name, refusals[i].part))
            return (struct treatment){TREAT_REFUSE, id, refusals[i].reason};
    return (struct treatment){(int)id < CALL_CORE_COUNT ? by_row(id) : TREAT_REFUSE, id,
                              "it uses an extension that a replay cannot repeat"};
}
