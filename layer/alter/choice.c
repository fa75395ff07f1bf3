/* Shows the program only the devices that the user chose, perhaps as another type. */
#include "alter/visible_devices.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/devices.h"
#include "state/platforms.h"

#include <stdlib.h>

enum {
    VALID_TYPES = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                  CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM
};

static void mark_altered(struct call *call)
{
    call_add_extra(call, EXTRA_ALTERED, 1);
    call->end = clock_ticks();
}

static bool is_valid_type(cl_device_type type)
{
    return (cl_uint)type == CL_DEVICE_TYPE_ALL || (type && !(type & ~(cl_device_type)VALID_TYPES));
}

/* Whether a request is ours to answer. The driver keeps the invalid ones, and those that no
 * setting bears on. */
static bool takes_over(const struct visible_platform *platform, cl_platform_id named,
                       cl_device_type type)
{
    return platform && is_valid_type(type) &&
           (config.settings.device || config.settings.device_as || platform->hidden_count ||
            !named);
}

/* A new list of the devices that answer a request. The first that is left is the default. */
static cl_device_id *pick(struct loader *loader, const struct visible_platform *platform,
                          cl_device_type type, cl_uint *count)
{
    const struct settings *settings = &config.settings;
    cl_device_id *picked = calloc((size_t)platform->count + 1, sizeof(void *));
    cl_device_type kinds = type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT;
    *count = 0;
    for (cl_uint i = 0; picked && i < platform->count; i++) {
        const struct device *device = devices_get(loader, platform->devices[i]);
        cl_device_type reported = settings->device_as ? settings->device_as : device->type;
        if ((i == 0 && (type & CL_DEVICE_TYPE_DEFAULT)) ||
            (settings->device ? kinds : kinds & reported))
            picked[(*count)++] = platform->devices[i];
    }
    return picked;
}

static void list_platforms(struct call *call, const struct visible_devices *visible)
{
    call_fill(call, visible->listed, visible->listed_count);
    if (call->status == CL_SUCCESS && !visible->listed_count)
        call_set_status(call, CL_PLATFORM_NOT_FOUND_KHR);
    mark_altered(call);
}

static void list_devices(struct call *call, const struct visible_devices *visible)
{
    cl_platform_id named = POINTER(call, clGetDeviceIDs, platform);
    const struct visible_platform *platform = visible_devices_platform(visible, named);
    cl_device_type type = ARG(call, clGetDeviceIDs, device_type);
    if (!takes_over(platform, named, type)) {
        hook_proceed(call);
        return;
    }
    cl_uint count;
    cl_device_id *devices = pick(call_loader(call), platform, type, &count);
    call_fill(call, devices, count);
    if (call->status == CL_SUCCESS && !count)
        call_set_status(call, devices ? CL_DEVICE_NOT_FOUND : CL_OUT_OF_HOST_MEMORY);
    free(devices);
    mark_altered(call);
}

static cl_platform_id platform_named_by(const struct call *call)
{
    return platforms_named_in(POINTER(call, clCreateContextFromType, properties));
}

/* Takes the driver's place below the other hooks, which may have changed the callback. */
static void create_from_devices(struct call *call)
{
    struct loader *loader = call_loader(call);
    const struct visible_platform *platform =
        visible_devices_platform(visible_devices_of(loader), platform_named_by(call));
    cl_uint count;
    cl_device_id *devices =
        pick(loader, platform, ARG(call, clCreateContextFromType, device_type), &count);
    cl_int status = devices ? CL_DEVICE_NOT_FOUND : CL_OUT_OF_HOST_MEMORY;
    if (count)
        call->result = (uintptr_t)DRIVER(loader, clCreateContext)(
            POINTER(call, clCreateContextFromType, properties), count, devices,
            (context_notify_fn)POINTER(call, clCreateContextFromType, notify),
            POINTER(call, clCreateContextFromType, user_data), &status);
    call_set_status(call, status);
    free(devices);
    mark_altered(call);
}

static void create_context(struct call *call, const struct visible_devices *visible)
{
    cl_platform_id named = platform_named_by(call);
    void (*invoke)(struct call *) = call->invoke;
    if (takes_over(visible_devices_platform(visible, named), named,
                   ARG(call, clCreateContextFromType, device_type)))
        call->invoke = create_from_devices;
    hook_proceed(call);
    call->invoke = invoke;
}

/* For the functions whose first argument is a platform. */
static void resolve_null_platform(struct call *call)
{
    const struct visible_devices *visible =
        call->args[0] ? NULL : visible_devices_of(call_loader(call));
    bool resolves = visible && visible->for_null && visible->for_null->count;
    if (resolves)
        call->args[0] = (uintptr_t)visible->for_null->handle;
    hook_proceed(call);
    if (resolves) {
        call->args[0] = 0;
        call_add_extra(call, EXTRA_ALTERED, 1);
    }
}

static void report_type(struct call *call)
{
    hook_proceed(call);
    void *answer = POINTER(call, clGetDeviceInfo, param_value);
    if (call->status != CL_SUCCESS || !answer ||
        ARG(call, clGetDeviceInfo, param_name) != CL_DEVICE_TYPE)
        return;
    cl_device_type type = config.settings.device_as;
    memcpy(answer, &type, sizeof type);
    call_add_extra(call, EXTRA_ALTERED, 1);
}

static bool is_request(enum call_id id)
{
    return id == CALL_clGetPlatformIDs || id == CALL_clGetDeviceIDs ||
           id == CALL_clCreateContextFromType;
}

static bool wants(enum call_id id)
{
    const struct settings *settings = &config.settings;
    if (id == CALL_clGetDeviceInfo)
        return settings->device_as;
    return (settings->device || settings->hide || settings->device_as) &&
           (is_request(id) || id == CALL_clGetPlatformInfo || id == CALL_clUnloadPlatformCompiler ||
            id == CALL_clGetExtensionFunctionAddressForPlatform);
}

static void answer_request(struct call *call)
{
    call->start = call->end =
        clock_ticks(); /* the first call's time includes starting the drivers */
    const struct visible_devices *visible = visible_devices_of(call_loader(call));
    if (!visible)
        call_set_status(call, CL_OUT_OF_HOST_MEMORY);
    else if (call->id == CALL_clGetPlatformIDs)
        list_platforms(call, visible);
    else if (call->id == CALL_clGetDeviceIDs)
        list_devices(call, visible);
    else
        create_context(call, visible);
}

static void around(struct call *call)
{
    if (call->id == CALL_clGetDeviceInfo)
        report_type(call);
    else if (is_request(call->id))
        answer_request(call);
    else
        resolve_null_platform(call);
}

HOOK(choice, .stage = STAGE_ALTER, .wants = wants, .around = around);
