/* Asking a loader for all of its platforms, and a platform for all of its devices. */
#pragma once

#include "common/api/api.h"

/* In the loader's own order. After a failure it is empty. The caller frees `handles`. */
struct listing {
    cl_int status;
    cl_uint count;
    void **handles;
};

struct listing listing_of_platforms(clGetPlatformIDs_call *list);
struct listing listing_of_devices(clGetDeviceIDs_call *list, cl_platform_id platform);
