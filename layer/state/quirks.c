#include "state/quirks.h"

#include <string.h>

struct quirks quirks_of(const char *platform_name, struct query device)
{
    bool nvidia = platform_name && strcmp(platform_name, "NVIDIA CUDA") == 0;
    bool rusticl = platform_name && strcmp(platform_name, "rusticl") == 0;
    return (struct quirks){
        .can_pause_profiling = nvidia && DRIVER(device.loader, clSetCommandQueueProperty),
        .locks_in_callbacks = rusticl,
        .has_no_clock =
            rusticl && !query_number(device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof(size_t)),
    };
}
