#include "state/quirks.h"

#include <string.h>

struct quirks quirks_of(const char *platform_name, cl_device_type type, struct query device)
{
    const char *name = platform_name ? platform_name : "";
    bool nvidia = strcmp(name, "NVIDIA CUDA") == 0, rusticl = strcmp(name, "rusticl") == 0;
    bool pocl = strcmp(name, "Portable Computing Language") == 0;
    bool intel_cpu = strcmp(name, "Intel(R) OpenCL") == 0 && type & CL_DEVICE_TYPE_CPU;
    return (struct quirks){
        .answers_freely = nvidia || pocl || intel_cpu,
        .has_costly_events = nvidia || rusticl,
        .runs_ptx = nvidia && sizeof(void *) == 8,
        .can_pause_profiling = nvidia && DRIVER(device.loader, clSetCommandQueueProperty),
        .locks_in_callbacks = rusticl,
        .has_no_clock =
            rusticl && !query_number(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t)),
    };
}
