/* What OCLTRACE_DEVICE and OCLTRACE_HIDE leave of one loader's platforms and devices. */
#pragma once

#include "record/loader.h"

struct visible_platform {
    cl_platform_id handle;
    cl_device_id *devices; /* those that are left */
    cl_uint count, hidden_count;
};

struct visible_devices {
    struct visible_platform *platforms; /* all of the loader's */
    cl_uint platform_count;
    cl_platform_id *listed; /* those that the program is shown */
    cl_uint listed_count;
    const struct visible_platform *for_null; /* what a NULL platform means; may be NULL */
};

/* Made at the first call, which starts every driver, and never changed. NULL means no memory. */
const struct visible_devices *visible_devices_of(struct loader *loader);

/* NULL for a handle that is not one of the loader's platforms. */
const struct visible_platform *visible_devices_platform(const struct visible_devices *visible,
                                                        cl_platform_id handle);
