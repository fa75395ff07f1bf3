/* mistakes MODE: makes one call that must fail, each for another reason. */
#include "support/program/modes.h"
#include "support/program/rig.h"

static char host[4096];

static const char source[] =
    "kernel void scale(global float *data, float factor, local float *scratch) { *data = factor; "
    "}\n"
    "__attribute__((reqd_work_group_size(4, 2, 1))) kernel void tiled(global int *p) { *p = 1; }\n"
    "void helper(void) {}\n"
    "#ifdef EXTRA\nkernel void extra(void) {}\n#endif\n";

static cl_kernel kernel(const char *name)
{
    return clCreateKernel(rig_build(source), name, NULL);
}

static cl_mem buffer(cl_mem_flags flags, size_t size)
{
    return clCreateBuffer(rig.context, flags, size, NULL, NULL);
}

static cl_mem part(cl_mem whole, size_t origin, size_t size)
{
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){origin, size}, NULL);
}

static cl_mem image(size_t width, size_t height)
{
    cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D, width, .image_height = height};
    return clCreateImage(rig.context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8}, &desc, NULL,
                         NULL);
}

static void launch(cl_kernel launched, size_t global, size_t local)
{
    clSetKernelArg(launched, 0, sizeof(cl_mem), &rig.counter);
    clEnqueueNDRangeKernel(rig.queue, launched, 1, NULL, &global, &local, 0, NULL, NULL);
}

static cl_int read_from(cl_mem memory, size_t offset, size_t size, void *into)
{
    return clEnqueueReadBuffer(rig.queue, memory, CL_TRUE, offset, size, into, 0, NULL, NULL);
}

static cl_int read_image(size_t x, size_t width, size_t depth)
{
    return clEnqueueReadImage(rig.queue, image(8, 4), CL_TRUE, (size_t[3]){x},
                              (size_t[]){width, 4, depth}, 0, 0, host, 0, NULL, NULL);
}

static cl_mem foreign_buffer(void)
{
    return clCreateBuffer(rig_new_context(), 0, 64, NULL, NULL);
}

/* clang-format off */
#define MISTAKES(X) \
    X(unset_argument, launch(kernel("scale"), 1, 1)) \
    X(required_group, launch(kernel("tiled"), 8, 8)) \
    X(huge_group, launch(rig.kernel, 1 << 20, 1 << 20)) \
    X(argument_index, clSetKernelArg(kernel("scale"), 3, 4, host)) \
    X(argument_size, clSetKernelArg(kernel("scale"), 1, sizeof(double), host)) \
    X(local_argument, clSetKernelArg(kernel("scale"), 2, 64, host)) \
    X(misspelt_kernel, kernel("scael")) \
    X(plain_function, kernel("helper")) \
    X(hidden_kernel, kernel("extra")) \
    X(unbuilt_program, clCreateKernel(rig_new_program(source), "scale", NULL)) \
    X(huge_buffer, buffer(0, (size_t)1 << 46)) \
    X(rival_flags, buffer(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 64)) \
    X(no_host_pointer, buffer(CL_MEM_COPY_HOST_PTR, 64)) \
    X(long_part, part(buffer(0, 8192), 4096, 8192)) \
    X(misaligned_part, part(buffer(0, 8192), 4, 64)) \
    X(huge_image, image(1 << 24, 2)) \
    X(past_a_part, read_from(part(buffer(0, 8192), 0, 64), 32, 64, host)) \
    X(null_target, read_from(rig.counter, 0, 4, NULL)) \
    X(null_buffer, read_from(NULL, 0, 4, host)) \
    X(buffer_for_image, clEnqueueReadImage(rig.queue, rig.counter, CL_TRUE, (size_t[3]){0}, \
        (size_t[]){1, 1, 1}, 0, 0, host, 0, NULL, NULL)) \
    X(host_flags, read_from(buffer(CL_MEM_HOST_NO_ACCESS, 64), 0, 4, host)) \
    X(other_context, read_from(foreign_buffer(), 0, 4, host)) \
    X(past_a_copy, clEnqueueCopyBuffer(rig.queue, buffer(0, 64), rig.counter, 0, 0, 64, 0, NULL, NULL)) \
    X(past_a_rectangle, clEnqueueReadBufferRect(rig.queue, buffer(0, 64), CL_TRUE, (size_t[3]){0, 1}, \
        (size_t[3]){0}, (size_t[]){8, 4, 1}, 16, 0, 0, 0, host, 0, NULL, NULL)) \
    X(past_an_image, read_image(4, 8, 1)) \
    X(flat_region, read_image(0, 8, 0)) \
    X(odd_pattern, clEnqueueFillBuffer(rig.queue, buffer(0, 60), host, 12, 0, 60, 0, NULL, NULL)) \
    X(null_wait_list, clEnqueueMarkerWithWaitList(rig.queue, 2, NULL, NULL)) \
    X(null_event, clEnqueueMarkerWithWaitList(rig.queue, 1, (cl_event[]){NULL}, NULL)) \
    X(null_release, clReleaseMemObject(NULL))
/* clang-format on */

#define DEFINE(name, call) \
    static void name(void) \
    {                      \
        call;              \
    }
MISTAKES(DEFINE)

int main(int argc, char **argv)
{
#define LIST(name, call) MODE(name),
    static const struct mode modes[] = {MISTAKES(LIST)};
    rig_setup();
    return modes_run(modes, COUNT(modes), argc, argv);
}
