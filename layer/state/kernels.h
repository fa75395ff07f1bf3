/* Kernels as users think of them: a name in some code, however many handles it has had. */
#ifndef STATE_KERNELS_H
#define STATE_KERNELS_H

#include "state/devices.h"

struct kernel {
    uint32_t id;
    _Atomic uint64_t used_on; /* a bit for each of the first 64 devices */
    char name[];
};

/* `handle` may be invalid: no call is made to the driver. NULL means unknown. */
struct kernel *kernels_find(cl_kernel handle);

/* `handle` is valid. NULL means failure. */
struct kernel *kernels_get(struct loader *loader, cl_kernel handle);

/* After a launch: notes what the kernel needs on that device, the first time. */
void kernels_note_use(struct kernel *kernel, cl_kernel handle, const struct device *device,
                      struct loader *loader);

#endif
