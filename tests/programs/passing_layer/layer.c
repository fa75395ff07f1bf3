/* Somebody else's OpenCL layer, which prints a line for each launch that passes through it. */
#include "common/api/opencl.h"

#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const cl_icd_dispatch *below;

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    dprintf(STDOUT_FILENO, "the other layer saw a launch\n");
    return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                         wait_count, waits, event);
}

cl_int CL_API_CALL clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && capacity < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size)
        *size = sizeof version;
    return CL_SUCCESS;
}

cl_int CL_API_CALL clInitLayer(cl_uint entries, const cl_icd_dispatch *target, cl_uint *own_entries,
                               const cl_icd_dispatch **own_table)
{
    static const cl_icd_dispatch table = {.clEnqueueNDRangeKernel = launch};
    const cl_uint known = sizeof table / sizeof(void *);
    below = target;
    *own_entries = entries < known ? entries : known;
    *own_table = &table;
    return CL_SUCCESS;
}
