/* shaped GLOBAL LOCAL [BYTES [FIRST_LOCAL [FIRST_SCRATCH]]]: launches a kernel of that size ten
 * times. A local size of 0 leaves it to the driver. The kernel is given a buffer of BYTES twice,
 * and half of another.
 */
#include "support/program/rig.h"

#include <stdlib.h>

static void launch(size_t global, size_t local)
{
    MUST(clEnqueueNDRangeKernel(rig.queue, rig.kernel, 1, NULL, &global, local ? &local : NULL, 0,
                                NULL, NULL));
}

int main(int argc, char **argv)
{
    size_t numbers[5] = {1, 1, 4096, 0, sizeof(cl_int)};
    for (int i = 1; i < argc && i <= (int)COUNT(numbers); i++)
        numbers[i - 1] = strtoul(argv[i], NULL, 10);
    rig_setup_with(
        "kernel void shaped(global int *p, global int *q, global int *r, local int *scratch)"
        "{ *r = *q; }",
        "shaped");
    cl_mem whole = clCreateBuffer(rig.context, 0, numbers[2], NULL, NULL);
    cl_mem other = clCreateBuffer(rig.context, 0, numbers[2], NULL, NULL);
    cl_mem half = clCreateSubBuffer(other, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, numbers[2] / 2}, NULL);
    MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &whole));
    MUST(clSetKernelArg(rig.kernel, 1, sizeof(cl_mem), &whole));
    MUST(clSetKernelArg(rig.kernel, 2, sizeof(cl_mem), &half));
    MUST(clSetKernelArg(rig.kernel, 3, numbers[4], NULL));
    if (numbers[3])
        launch(numbers[0], numbers[3]);
    MUST(clSetKernelArg(rig.kernel, 3, sizeof(cl_int), NULL));
    for (int i = 0; i < 10; i++)
        launch(numbers[0], numbers[1]);
    MUST(clFinish(rig.queue));
    MUST(clReleaseMemObject(half));
    MUST(clReleaseMemObject(other));
    MUST(clReleaseMemObject(whole));
    rig_release();
    return 0;
}
