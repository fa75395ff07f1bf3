/* Devices, each described in the trace when the program first reaches it or one of its siblings. */
#pragma once

#include "state/objects.h"
#include "state/platforms.h"
#include "state/quirks.h"

struct device {
    struct object object;
    struct device *next; /* of those that are not sub-devices, which last for ever */
    struct lasting *notes;
    uint32_t id;
    cl_device_type type;
    cl_version version; /* of OpenCL; the patch level is 0 */
    cl_platform_id platform_handle;
    const struct platform *platform; /* may be NULL */
    char *name;                      /* with its board's, if it has one */
    struct quirks quirks;
    bool tells_spills; /* by Intel's query of a kernel */
    atomic_bool announced;
};

/* `handle` is valid. NULL means no memory. */
struct device *devices_get(struct loader *loader, cl_device_id handle);

/* For a handle that may be invalid: these make no call to the driver. NULL and 0 mean unknown. */
struct device *devices_find(cl_device_id handle);
uint32_t devices_id(cl_device_id handle);

/* Prints the line that says that the device has been given work, the first time. */
void devices_announce(struct device *device);

bool devices_any_runs_ptx(void);

/* Whether a known device of the platform has that version of an extension, or a later one. */
bool devices_have_extension(struct loader *loader, cl_platform_id platform, const char *name,
                            cl_version least);
