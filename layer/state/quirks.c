#include "state/quirks.h"

#include "common/api/vendors.h"

#include <stdlib.h>
#include <string.h>

static long driver_version(struct query device)
{
    char *text = query_copy(device, CL_DRIVER_VERSION, NULL);
    long major = text ? strtol(text, NULL, 10) : 0;
    free(text);
    return major;
}

struct quirks quirks_of(const char *platform_name, cl_device_type type, struct query device)
{
    const char *name = platform_name ? platform_name : "";
    bool nvidia = strcmp(name, VENDORS_NVIDIA) == 0, rusticl = strcmp(name, "rusticl") == 0;
    bool pocl = strcmp(name, VENDORS_POCL) == 0;
    bool intel_cpu = strcmp(name, "Intel(R) OpenCL") == 0 && type & CL_DEVICE_TYPE_CPU;
    bool has_no_clock =
        rusticl && !query_number(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t));
    return (struct quirks){
        .answers_freely = nvidia || pocl || intel_cpu,
        .runs_in_process = (pocl && type & CL_DEVICE_TYPE_CPU) || intel_cpu,
        .has_costly_events = nvidia || rusticl,
        .runs_ptx = nvidia && sizeof(void *) == 8,
        .can_pause_profiling = nvidia && DRIVER(device.loader, clSetCommandQueueProperty),
        .hides_aborts = intel_cpu,
        .locks_in_callbacks = rusticl,
        .profiling_waits = rusticl && !has_no_clock,
        .flushes_across_queues = rusticl && driver_version(device) >= 25,
        .stamps_after_command_buffers = pocl || intel_cpu,
        .trusts_svm_events = pocl,
        .has_no_clock = has_no_clock,
    };
}
