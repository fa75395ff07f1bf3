#include "common/drivers/listing.h"

#include <stdlib.h>

/* Makes room for what the first call counted. Returns whether there is anything to fill in. */
static bool make_room(struct listing *all)
{
    if (all->status == CL_SUCCESS && all->count &&
        !(all->handles = calloc(all->count, sizeof(void *))))
        all->status = CL_OUT_OF_HOST_MEMORY;
    return all->handles;
}

struct listing listing_of_platforms(clGetPlatformIDs_call *list)
{
    struct listing all = {0};
    all.status = list ? list(0, NULL, &all.count) : CL_INVALID_OPERATION;
    if (make_room(&all))
        all.status = list(all.count, (cl_platform_id *)all.handles, NULL);
    all.count = all.status == CL_SUCCESS ? all.count : 0;
    return all;
}

struct listing listing_of_devices(clGetDeviceIDs_call *list, cl_platform_id platform)
{
    struct listing all = {0};
    all.status = list(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &all.count);
    if (make_room(&all))
        all.status =
            list(platform, CL_DEVICE_TYPE_ALL, all.count, (cl_device_id *)all.handles, NULL);
    all.count = all.status == CL_SUCCESS ? all.count : 0;
    return all;
}
