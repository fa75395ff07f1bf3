#include "model/ending/ending.h"

#include "common/api/opencl.h"
#include "model/ending/trail.h"
#include "trace/containers.h"
#include "trace/process.h"
#include "trace/string_hash.h"

enum { LEAST_SPUN_NS = 200 * 1000 * 1000 };

/* On other CPU devices, the thread that waits may be running the kernels. */
static bool leaves_waiter_idle(const struct device *device)
{
    return !(device->type & CL_DEVICE_TYPE_CPU) ||
           (trail_is_pocl(device->platform) && !g_str_has_prefix(device->name, "basic") &&
            !g_str_has_prefix(device->name, "cpu-minimal"));
}

struct spinning ending_spinning(const struct walk *walk)
{
    const struct process_vitals *vitals = &process_of(walk->process)->state.vitals;
    const struct ocltrace_function *function =
        ocltrace_function(walk->facts, vitals->spinning_kind);
    uint64_t spun_ns = MIN(vitals->spun_ns, vitals->cpu_ns);
    if (!function || spun_ns < LEAST_SPUN_NS || vitals->spun_ns < vitals->waited_ns / 4 * 3)
        return (struct spinning){0};
    /* Only a device that has run a kernel has its use noted. */
    EACH_PTR(const struct kernel, kernel, walk->catalog->kernels)
        EACH_VAL(const struct kernel_use, use, kernel->uses)
            if (use->device && !leaves_waiter_idle(use->device))
                return (struct spinning){0};
    return (struct spinning){string_intern(function->name), spun_ns};
}
