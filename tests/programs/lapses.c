/* lapses MODE [NUMBER]: for each rule of `check`, a program that breaks it and one that is near to
 * doing so and does not. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <signal.h>
#include <stdlib.h>

enum { ROUNDS = 200 };

static char host[1 << 16];

static cl_mem new_buffer(size_t size)
{
    return clCreateBuffer(rig.context, CL_MEM_READ_WRITE, size, NULL, NULL);
}

static cl_int launch_sized(size_t global, size_t local)
{
    return clEnqueueNDRangeKernel(rig.queue, rig.kernel, 1, NULL, &global, local ? &local : NULL, 0,
                                  NULL, NULL);
}

static void well_written(void)
{
    rig_work(ROUNDS);
}

static void failed_calls(void)
{
    cl_ulong memory;
    SHOW(launch_sized(100, 64));
    SHOW(launch_sized(100, 64));
    SHOW(clEnqueueReadBuffer(rig.queue, rig.counter, CL_TRUE, 2, 4, host, 0, NULL, NULL));
    SHOW(clGetDeviceInfo(rig.device, CL_DEVICE_GLOBAL_MEM_SIZE, 4, &memory, NULL));
    MUST(new_buffer(0) != NULL);
    MUST(clReleaseMemObject(new_buffer(64)));
}

static void probing(void)
{
    cl_device_id device;
    cl_mem buffer = NULL;
    MUST(!clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL));
    cl_context_properties platform[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)rig.platform,
                                        0};
    clCreateContextFromType(platform, CL_DEVICE_TYPE_ACCELERATOR, NULL, NULL, NULL);
    MUST(!clGetDeviceInfo(rig.device, 0x7ff0, sizeof host, host, NULL));
    for (size_t size = (size_t)-1 / 2; !buffer; size >>= 16)
        buffer = new_buffer(size);
    MUST(clReleaseMemObject(buffer));
}

static void failed_build(void)
{
    cl_program program = rig_new_program("#error no way\n" RIG_KERNEL("bad"));
    SHOW(clBuildProgram(program, 0, NULL, "-DFAST", NULL, NULL));
    MUST(clReleaseProgram(program));
}

static void CL_CALLBACK count_build(cl_program program, void *done)
{
    (void)program;
    atomic_fetch_add((atomic_int *)done, 1);
}

static void failed_background_build(void)
{
    static atomic_int done;
    cl_program program = rig_new_program("#error no way\n" RIG_KERNEL("bad"));
    MUST(clBuildProgram(program, 0, NULL, NULL, count_build, &done));
    MUST(!rig_await(&done, 1, 30000));
    MUST(clReleaseProgram(program));
}

static void build_with_fallback(void)
{
    cl_program program = rig_new_program(RIG_KERNEL("choosy"));
    MUST(!clBuildProgram(program, 0, NULL, "-DFAST", NULL, NULL));
    MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    MUST(clReleaseProgram(program));
}

static void leaks(void)
{
    cl_event event;
    MUST(!new_buffer(4096));
    for (int i = 0; i < ROUNDS; i++)
        MUST(rig_launch(rig.queue, rig.kernel, NULL, &event));
    MUST(clFinish(rig.queue));
}

static void killed_holding_objects(void)
{
    leaks();
    raise(SIGKILL);
}

/* Its kernel keeps the program alive, so the call cannot crash. */
static void use_after_release(void)
{
    cl_uint count;
    cl_program program = rig_build(RIG_KERNEL("kept"));
    cl_kernel kernel = rig_new_kernel(program, "kept", rig.counter);
    MUST(clReleaseProgram(program));
    SHOW(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL));
    MUST(clReleaseKernel(kernel));
}

static void CL_CALLBACK ask_event(cl_event event, cl_int status, void *done)
{
    MUST(rig_event_status(event) != status);
    atomic_fetch_add((atomic_int *)done, 1);
}

static void use_of_lent_objects(void)
{
    static atomic_int done;
    cl_uint count;
    cl_program program = rig_build(RIG_KERNEL("kept"));
    cl_kernel kernel = rig_new_kernel(program, "kept", rig.counter);
    MUST(clReleaseProgram(program));
    MUST(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    MUST(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL));

    cl_event event, gate = rig_new_user_event();
    MUST(rig_launch(rig.queue, kernel, gate, &event));
    MUST(clSetEventCallback(event, CL_COMPLETE, ask_event, &done));
    MUST(clReleaseEvent(event));
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    MUST(clFinish(rig.queue));
    MUST(!rig_await(&done, 1, 30000));
    MUST(clReleaseEvent(gate));
    MUST(clReleaseKernel(kernel));
}

/* With 1, the buffer goes before the launch. A sub-buffer keeps the driver's object alive. */
static void released_argument(void)
{
    cl_mem buffer = new_buffer(4096);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, 64}, NULL);
    MUST(clSetKernelArg(rig.kernel, 0, sizeof buffer, &buffer));
    if (mode_number)
        MUST(clReleaseMemObject(buffer));
    SHOW(launch_sized(1, 1));
    if (!mode_number)
        MUST(clReleaseMemObject(buffer));
    MUST(clSetKernelArg(rig.kernel, 0, sizeof rig.counter, &rig.counter));
    rig_work(1);
    MUST(clReleaseMemObject(part));
}

/* With 1, the clone keeps the argument that it inherited, which is released. */
static void cloned_argument(void)
{
    cl_mem buffer = new_buffer(4096);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, 64}, NULL);
    MUST(clSetKernelArg(rig.kernel, 0, sizeof buffer, &buffer));
    cl_kernel clone = clCloneKernel(rig.kernel, NULL);
    MUST(clSetKernelArg(mode_number ? rig.kernel : clone, 0, sizeof rig.counter, &rig.counter));
    MUST(clReleaseMemObject(buffer));
    SHOW(rig_launch(rig.queue, clone, NULL, NULL));
    MUST(clFinish(rig.queue));
    MUST(clReleaseKernel(clone));
    MUST(clReleaseMemObject(part));
}

/* With 1, every build has the same options. */
static void builds(void)
{
    static const char *const options[] = {"-DN=1", "-DN=2", "-DN=3"};
    for (size_t i = 0; i < COUNT(options); i++) {
        cl_program program = rig_new_program(RIG_KERNEL("again"));
        MUST(clBuildProgram(program, 0, NULL, options[mode_number ? 0 : i], NULL, NULL));
        rig_run_once(program, "again");
        MUST(clReleaseProgram(program));
    }
}

/* With 0, the host needs each launch's result. */
static void waits(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        MUST(launch_sized(1, 1));
        MUST(clFinish(rig.queue));
        if (!mode_number)
            rig_read_counter(rig.queue, rig.counter);
    }
}

/* With 0, a launch needs each one. With 2, they do not block. */
static void small_writes(void)
{
    cl_mem buffer = new_buffer(sizeof host);
    for (size_t i = 0; i < ROUNDS; i++) {
        MUST(clEnqueueWriteBuffer(rig.queue, buffer, mode_number != 2, 16 * i, 16, host, 0, NULL,
                                  NULL));
        if (!mode_number)
            MUST(launch_sized(1, 1));
    }
    MUST(clFinish(rig.queue));
    MUST(clReleaseMemObject(buffer));
}

/* With 0, they are all needed at once. */
static void many_objects(void)
{
    cl_mem buffers[ROUNDS];
    cl_kernel kernels[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        buffers[i] = new_buffer(4096);
        kernels[i] = rig_new_kernel(rig.program, "sc_add", buffers[i]);
        for (int j = mode_number ? i : i + 1 < ROUNDS ? ROUNDS : 0; j <= i; j++) {
            MUST(clReleaseKernel(kernels[j]));
            MUST(clReleaseMemObject(buffers[j]));
        }
    }
}

/* Keeps the device busy. With 0, two small reads follow each launch; with 1, a buffer is made. */
static void busy(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        MUST(launch_sized(1, 1));
        if (mode_number)
            MUST(clReleaseMemObject(new_buffer(4096)));
        for (cl_bool blocks = 0; !mode_number && blocks <= 1; blocks++)
            MUST(clEnqueueReadBuffer(rig.queue, rig.counter, blocks, 0, 4, host, 0, NULL, NULL));
    }
    MUST(clFinish(rig.queue));
}

/* The number is the local size. */
static void work_groups(void)
{
    for (int i = 0; i < 20; i++)
        MUST(launch_sized(64 * 33 * 4, (size_t)mode_number));
    MUST(clFinish(rig.queue));
}

static void CL_CALLBACK say_message(const char *text, const void *details, size_t size, void *data)
{
    say("callback: %s, %.*s, %s", text, (int)size, (const char *)details, (const char *)data);
}

/* With 1, a second context has a callback; with 2, it has only the callback's data. */
static void messages(void)
{
    cl_int status;
    cl_context context =
        clCreateContext(NULL, 1, &rig.device, mode_number == 1 ? say_message : NULL,
                        mode_number ? "data" : NULL, &status);
    say("context: %d", status);
    SHOW(clFlush(rig.queue));
    SHOW(clFlush(rig.queue));
    if (context)
        MUST(clReleaseContext(context));
}

static void handle_as_value(void)
{
    MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), rig.counter));
    MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &rig.counter));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(well_written),
        MODE(failed_calls),
        MODE(probing),
        MODE(handle_as_value),
        MODE(failed_build),
        MODE(failed_background_build),
        MODE(build_with_fallback),
        MODE(leaks),
        MODE(killed_holding_objects),
        MODE(use_after_release),
        MODE(use_of_lent_objects),
        MODE(released_argument),
        MODE(cloned_argument),
        MODE(builds),
        MODE(waits),
        MODE(small_writes),
        MODE(many_objects),
        MODE(busy),
        MODE(work_groups),
        MODE(messages),
    };
    rig_setup();
    int status = modes_run(modes, COUNT(modes), argc, argv);
    rig_release();
    return status;
}
