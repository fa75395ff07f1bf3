/* copied MODE [NUMBER]: launches for the fake driver's NVIDIA device, where the library may run a
 * copy of a kernel. What each mode prints must not depend on whether it is traced. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 40 };

static const char source[] = RIG_KERNEL("brief")
    RIG_KERNEL("lasting") "kernel void mixed(global int *p, global int *other, "
                          "local int *room, long16 large) {}\n"
                          "kernel void plain(global int *p, int a, long b, int4 c) {}";

static atomic_int destroyed;

static void CL_CALLBACK on_message(const char *text, const void *details __attribute__((unused)),
                                   size_t size __attribute__((unused)),
                                   void *data __attribute__((unused)))
{
    say("message: %s", text);
}

static void CL_CALLBACK on_destroyed(cl_context context __attribute__((unused)),
                                     void *data __attribute__((unused)))
{
    destroyed++;
}

static cl_kernel new_kernel(const char *name)
{
    return rig_new_kernel(rig.program, name, rig.counter);
}

/* The pause gives the library a budget for building copies. */
static void start_with(cl_command_queue_properties flags)
{
    cl_device_id devices[2];
    cl_uint count;
    rig_pick_device();
    MUST(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ALL, COUNT(devices), devices, &count));
    rig.context = clCreateContext(NULL, count, devices, on_message, NULL, NULL);
    MUST(clSetContextDestructorCallback(rig.context, on_destroyed, NULL));
    rig.queue = rig_new_queue(flags);
    rig.counter = rig_new_counter();
    rig.program = rig_new_program(source);
    MUST(clBuildProgram(rig.program, 0, NULL, "-DOPTION", NULL, NULL));
    rig.kernel = new_kernel("brief");
    rig_sleep_ms(50);
}

static void start(void)
{
    start_with(0);
}

static void repeat(cl_kernel kernel)
{
    for (int i = 0; i < ROUNDS; i++)
        MUST(rig_launch(rig.queue, kernel, NULL, NULL) || clFinish(rig.queue));
}

static void end(void)
{
    rig_say_counter();
    rig_release();
    say("context destroyed: %s", yes_no(rig_await(&destroyed, 1, 2000)));
}

static void steady(void)
{
    start_with((cl_command_queue_properties)mode_number);
    repeat(rig.kernel);
    end();
}

/* Launches of NUMBER work-items, between tiny ones of the same kernel. */
static void wide(void)
{
    start();
    for (int i = 0; i < ROUNDS; i++)
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL) ||
             clEnqueueNDRangeKernel(rig.queue, rig.kernel, 2, NULL,
                                    (size_t[]){100, (size_t)mode_number / 100}, NULL, 0, NULL,
                                    NULL) ||
             clFinish(rig.queue));
    end();
}

static void say_binary(void)
{
    char binary[4096] = "", log[256] = "";
    MUST(clGetProgramInfo(rig.program, CL_PROGRAM_BINARIES, sizeof(char *), &(char *){binary},
                          NULL));
    MUST(clGetProgramBuildInfo(rig.program, rig.device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                               NULL));
    say("%s\nlog: %s", binary, log);
}

static void say_event(cl_event event)
{
    cl_command_queue queue;
    cl_uint references;
    cl_ulong begun = 0, ended = 0;
    MUST(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL));
    MUST(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL));
    SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof begun, &begun, NULL));
    SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL));
    say("own queue: %s, references: %u, took: %d", yes_no(queue == rig.queue), references,
        (int)(ended - begun));
}

static void curious(void)
{
    start_with((cl_command_queue_properties)mode_number);
    repeat(rig.kernel);
    cl_event event;
    MUST(rig_launch(rig.queue, rig.kernel, NULL, &event) || clWaitForEvents(1, &event));
    say_event(event);
    say_binary();
    cl_program program;
    cl_uint arguments, references;
    cl_command_queue_properties flags;
    MUST(clGetKernelInfo(rig.kernel, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    MUST(clGetKernelInfo(rig.kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL));
    MUST(clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references, &references,
                          NULL));
    MUST(clGetCommandQueueInfo(rig.queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    say("own program: %s, references: %u, arguments: %u, flags: %d", yes_no(program == rig.program),
        references, arguments, (int)flags);
    SHOW(clSetKernelArg(rig.kernel, 1, 16, (char[16]){0}));
    for (size_t group = 3; group <= 512; group += 509)
        SHOW(clEnqueueNDRangeKernel(rig.queue, rig.kernel, 1, NULL, &(size_t){512}, &group, 0, NULL,
                                    NULL));
    cl_kernel unset = clCreateKernel(rig.program, "brief", NULL);
    SHOW(rig_launch(rig.queue, unset, NULL, NULL));
    MUST(clReleaseKernel(unset) || clReleaseEvent(event));
    end();
}

typedef cl_mem create_buffer_call(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

/* Each is likely to get the address of the one before. */
static cl_mem new_buffer(cl_int value, bool by_extension)
{
    create_buffer_call *create = (create_buffer_call *)clGetExtensionFunctionAddressForPlatform(
        rig.platform, "clCreateBufferNV");
    return by_extension
               ? create(rig.context, CL_MEM_COPY_HOST_PTR, 0, sizeof value, &value, NULL)
               : clCreateBuffer(rig.context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL);
}

static void set_mixed(cl_kernel kernel, cl_mem other, int round)
{
    MUST(clSetKernelArg(kernel, 1, sizeof other, round % 5 ? &other : NULL));
    MUST(clSetKernelArg(kernel, 2, 4 + 4 * (size_t)(round % 3), NULL));
    MUST(clSetKernelArg(kernel, 3, sizeof(cl_long16), &(cl_long16){.s[15] = round / 2}));
}

enum variant { SAME_KERNEL, NEW_KERNEL, CLONE, VENDOR_BUFFER, RELEASED_BUFFER };

static void arguments(void)
{
    start();
    cl_kernel model = new_kernel("mixed");
    for (int round = 0; round < ROUNDS; round++) {
        cl_mem other = new_buffer(round, mode_number == VENDOR_BUFFER);
        cl_kernel kernel = mode_number == NEW_KERNEL ? new_kernel("mixed") : model;
        set_mixed(kernel, other, round);
        if (mode_number == CLONE) {
            kernel = clCloneKernel(model, NULL);
            set_mixed(model, other, round + 7);
        }
        if (mode_number == RELEASED_BUFFER)
            MUST(clReleaseMemObject(other));
        MUST(rig_launch(rig.queue, kernel, NULL, NULL) || clFinish(rig.queue));
        if (mode_number != RELEASED_BUFFER)
            MUST(clReleaseMemObject(other));
        if (kernel != model)
            MUST(clReleaseKernel(kernel));
    }
    MUST(clReleaseKernel(model));
    end();
}

/* An object for each launch, and now and then one that lasts. Some lack an argument that the one
 * before them had. Each launch waits for the last. */
static void fleeting(void)
{
    start();
    cl_kernel lasting = new_kernel("plain");
    cl_event last = NULL;
    for (int round = 0; round < 4 * ROUNDS; round++) {
        cl_kernel kernel = round % 8 == 1 ? lasting : new_kernel("plain");
        MUST(clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){round / 16}));
        MUST(clSetKernelArg(kernel, 3, sizeof(cl_int4), &(cl_int4){.s[3] = round / 3}));
        if (round % 8 != 7)
            MUST(clSetKernelArg(kernel, 2, sizeof(cl_long), &(cl_long){round / 5}));
        cl_event event;
        cl_int status = rig_launch(rig.queue, kernel, last, &event);
        say("%d", status);
        if (status == CL_SUCCESS) {
            MUST(last && clReleaseEvent(last));
            last = event;
        }
        MUST(round % 4 == 0 && clWaitForEvents(1, &last));
        MUST(kernel != lasting && clReleaseKernel(kernel));
    }
    MUST(clWaitForEvents(1, &last) || clReleaseEvent(last) || clReleaseKernel(lasting));
    end();
}

static void rebuilt(void)
{
    start();
    repeat(rig.kernel);
    MUST(clReleaseKernel(rig.kernel));
    MUST(clBuildProgram(rig.program, 0, NULL, mode_number ? "-DOTHER" : "-DOPTION", NULL, NULL));
    repeat(rig.kernel = new_kernel("brief"));
    end();
}

static void backlog(void)
{
    start();
    repeat(rig.kernel);
    cl_event gate = rig_new_user_event();
    MUST(rig_launch(rig.queue, rig.kernel, gate, NULL));
    rig_launch_many(rig.queue, rig.kernel, (int)mode_number - 1);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE) || clReleaseEvent(gate) || clFinish(rig.queue));
    repeat(rig.kernel);
    end();
}

/* On another queue: a kernel that outlasts the program, or with NUMBER 1 a marker behind a user
 * event. */
static cl_event obstacle, obstacle_gate;

static void raise_obstacle(void)
{
    cl_command_queue other = rig_new_queue(0);
    cl_kernel lasting = new_kernel("lasting");
    if (mode_number) {
        obstacle_gate = rig_new_user_event();
        MUST(clEnqueueMarkerWithWaitList(other, 1, &obstacle_gate, &obstacle));
    } else {
        MUST(rig_launch(other, lasting, NULL, &obstacle));
    }
    MUST(clReleaseKernel(lasting) || clReleaseCommandQueue(other));
}

static void clear_obstacle(void)
{
    say("still pending: %s", yes_no(rig_event_status(obstacle) > CL_COMPLETE));
    if (!obstacle_gate)
        exit(EXIT_SUCCESS);
    MUST(clSetUserEventStatus(obstacle_gate, CL_COMPLETE) || clReleaseEvent(obstacle_gate));
    MUST(clWaitForEvents(1, &obstacle) || clReleaseEvent(obstacle));
}

static void build_beside(void)
{
    start();
    raise_obstacle();
    repeat(rig.kernel);
    clear_obstacle();
    repeat(rig.kernel);
    end();
}

static void after_long(void)
{
    start();
    raise_obstacle();
    MUST(clWaitForEvents(1, &obstacle) || clReleaseEvent(obstacle));
    repeat(rig.kernel);
    end();
}

static void free_beside(void)
{
    start();
    repeat(rig.kernel);
    raise_obstacle();
    MUST(clReleaseCommandQueue(rig.queue));
    rig.queue = rig_new_queue(0);
    clear_obstacle();
    end();
}

static void killed(void)
{
    start();
    repeat(rig.kernel);
    raise(SIGKILL);
}

static void faulting(void)
{
    start();
    cl_kernel lasting = new_kernel("lasting");
    repeat(rig.kernel);
    repeat(lasting);
    for (int i = 0; i < 5; i++)
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL) ||
             rig_launch(rig.queue, lasting, NULL, NULL));
    SHOW(clFinish(rig.queue));
}

static void abandoned(void)
{
    start();
    repeat(rig.kernel);
    rig_launch_many(rig.queue, rig.kernel, 100);
    MUST(clReleaseCommandQueue(rig.queue) || clReleaseKernel(rig.kernel));
    MUST(clReleaseProgram(rig.program) || clReleaseMemObject(rig.counter));
    MUST(clReleaseContext(rig.context));
    say("context destroyed: %s", yes_no(rig_await(&destroyed, 1, 2000)));
}

/* The child inherits launches in flight, of which one is long. */
static void forks(void)
{
    start();
    repeat(rig.kernel);
    cl_kernel lasting = new_kernel("lasting");
    rig_launch_many(rig.queue, rig.kernel, 10);
    MUST(rig_launch(rig.queue, lasting, NULL, NULL) || clReleaseKernel(lasting));
    pid_t child = fork();
    if (child == 0) {
        MUST(clFinish(rig.queue));
        start();
        repeat(rig.kernel);
        rig_say_counter();
        exit(EXIT_SUCCESS);
    }
    int status;
    MUST(waitpid(child, &status, 0) != child || status || clFinish(rig.queue));
    end();
}

static void work_at_exit(void)
{
    repeat(rig.kernel);
    end();
}

/* The handler runs after the driver's own. NUMBER launches come before it. */
static void late(void)
{
    MUST(atexit(work_at_exit));
    start();
    rig_launch_many(rig.queue, rig.kernel, (int)mode_number);
    MUST(clFinish(rig.queue));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(steady),       MODE(curious),     MODE(arguments), MODE(rebuilt),  MODE(backlog),
        MODE(build_beside), MODE(free_beside), MODE(killed),    MODE(faulting), MODE(abandoned),
        MODE(forks),        MODE(after_long),  MODE(fleeting),  MODE(late),     MODE(wide)};
    return modes_run(modes, COUNT(modes), argc, argv);
}
