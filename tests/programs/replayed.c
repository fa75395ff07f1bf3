/* Programs that are hard to replay, or whose results do not come out the same again. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <pthread.h>
#include <stdlib.h>

enum { N = 256, BYTES = N * sizeof(int), SLOW = 3 * 1000 * 1000 };

static const char source[] =
    "#define I get_global_id(0)\n"
    "typedef float real;\n"
    "kernel void advance(global int *p, int rounds) {\n"
    "    int x = p[I] * 3 + get_local_size(0);\n"
    "    for (int i = 0; I == 0 && i < rounds; i++) x = x * 5 + (x >> 7);\n"
    "    p[I] = x;\n"
    "}\n"
    "kernel void clock(global int *p, int unused) { p[I] = __builtin_readcyclecounter(); }\n"
    "kernel void third(global real *p, int value) { p[I] = value / 3.0f; }\n";

static int results[N];
static atomic_int signals;

static cl_mem new_buffer(bool is_filled)
{
    for (int i = 0; i < N; i++)
        results[i] = i;
    cl_int status;
    cl_mem buffer = clCreateBuffer(rig.context, is_filled ? CL_MEM_COPY_HOST_PTR : 0, BYTES,
                                   is_filled ? results : NULL, &status);
    MUST(status);
    return buffer;
}

static void set_up(void)
{
    rig_pick_device();
    rig.context = rig_new_context();
    rig.queue = rig_new_queue(0);
    rig.counter = rig_new_counter();
    rig.program = rig_build(source);
    rig.kernel = rig_new_kernel(rig.program, "advance", NULL);
}

/* Over half of a buffer. */
static cl_event launch(cl_command_queue queue, cl_kernel kernel, cl_mem buffer, int value,
                       cl_event after)
{
    cl_event event;
    MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    MUST(clSetKernelArg(kernel, 1, sizeof value, &value));
    MUST(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){N / 2}, &(size_t){4},
                                after != NULL, after ? &after : NULL, &event));
    MUST(clFlush(queue));
    return event;
}

static void read_back(cl_command_queue queue, cl_mem buffer)
{
    MUST(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, results, 0, NULL, NULL));
}

static void CL_CALLBACK signal_end(cl_event event, cl_int status, void *data)
{
    (void)event, (void)status, (void)data;
    signals++;
}

/* Only what the host has seen orders the two queues. */
static void ordered_by_the_host(void)
{
    cl_command_queue other = rig_new_queue(0);
    cl_mem buffer = new_buffer(true);
    rig_poll(launch(rig.queue, rig.kernel, buffer, SLOW, NULL), 30000);
    read_back(other, buffer);
    MUST(clSetEventCallback(launch(rig.queue, rig.kernel, buffer, SLOW, NULL), CL_COMPLETE,
                            signal_end, NULL));
    MUST(!rig_await(&signals, 1, 30000));
    read_back(other, buffer);
}

static void *open_gate(void *gate)
{
    rig_sleep_ms(10);
    MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

/* By the time that the first launch runs, its kernel has other arguments, its sub-buffer has been
 * released, and a later launch has overtaken it. */
static void overtaken(void)
{
    cl_command_queue loose = rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = new_buffer(true);
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){BYTES / 4, BYTES / 2}, NULL);
    cl_event gate = rig_new_user_event();
    launch(loose, rig.kernel, part, 1, gate);
    MUST(clReleaseMemObject(part));
    MUST(clWaitForEvents(1, (cl_event[]){launch(loose, rig.kernel, buffer, 2, NULL)}));
    MUST(clEnqueueBarrierWithWaitList(loose, 0, NULL, NULL));
    pthread_t thread;
    MUST(pthread_create(&thread, NULL, open_gate, gate));
    read_back(loose, buffer);
    MUST(pthread_join(thread, NULL));
}

static void refused_and_cancelled(void)
{
    cl_mem buffer = new_buffer(true);
    cl_event gate = rig_new_user_event();
    cl_event cancelled = launch(rig_new_queue(0), rig.kernel, buffer, 1, gate);
    MUST(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));
    SHOW(clWaitForEvents(1, &cancelled));
    SHOW(clEnqueueWriteBuffer(rig.queue, buffer, CL_TRUE, 4, BYTES, results, 0, NULL, NULL));
    read_back(rig.queue, buffer);
}

static void tangled(void)
{
    set_up();
    ordered_by_the_host();
    overtaken();
    refused_and_cancelled();
}

/* The second buffer never meets the kernel that differs from run to run. */
static void noisy(void)
{
    set_up();
    cl_mem tainted = new_buffer(true), clean = new_buffer(true);
    launch(rig.queue, rig_new_kernel(rig.program, "clock", NULL), tainted, 0, NULL);
    launch(rig.queue, rig.kernel, tainted, 0, NULL);
    launch(rig.queue, rig.kernel, clean, 0, NULL);
    read_back(rig.queue, tainted);
    read_back(rig.queue, clean);
}

/* The first buffer is only half written, and the second's result depends on what it held. */
static void unwritten(void)
{
    set_up();
    cl_mem half = new_buffer(false), used = new_buffer(false);
    launch(rig.queue, rig_new_kernel(rig.program, "third", NULL), half, 1, NULL);
    launch(rig.queue, rig.kernel, used, 0, NULL);
    read_back(rig.queue, half);
    read_back(rig.queue, used);
}

static void thirds(void)
{
    set_up();
    cl_kernel kernel = rig_new_kernel(rig.program, "third", NULL);
    cl_mem buffer = new_buffer(true);
    for (int i = 1; i <= 3; i++) {
        launch(rig.queue, kernel, buffer, i, NULL);
        read_back(rig.queue, buffer);
    }
    launch(rig.queue, rig.kernel, new_buffer(true), 0, NULL);
    rig_run_once(rig_build(RIG_KERNEL("sc_add")), "sc_add");
}

static void CL_CALLBACK do_nothing(void *arguments)
{
    (void)arguments;
}

/* The rest are for the fake driver. */
static void native(void)
{
    rig_setup();
    rig_work(2);
    MUST(clEnqueueNativeKernel(rig.queue, do_nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
}

static void unknown(void)
{
    rig_setup();
    MUST(!clGetExtensionFunctionAddressForPlatform(rig.platform, "clEnqueueUnknownFAKE"));
    rig_work(1);
}

static void specialised(void)
{
    static const char il[] = "\x03\x02\x23\x07\0\0\1\0" RIG_KERNEL("sc_add");
    rig_setup();
    cl_program program = clCreateProgramWithIL(rig.context, il, sizeof il, NULL);
    MUST(clSetProgramSpecializationConstant(program, 7, sizeof(int), &(int){42}));
    MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    rig_run_once(program, "sc_add");
}

static void stateful(void)
{
    rig_setup();
    const char *source = "global int total; " RIG_KERNEL("sc_add");
    cl_program program = clCreateProgramWithSource(rig.context, 1, &source, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    rig_run_once(program, "sc_add");
}

/* `mode_number` times, without ever waiting. */
static void churn(void)
{
    static char bytes[1 << 16];
    rig_setup();
    for (long i = 0; i < mode_number; i++) {
        cl_mem buffer = clCreateBuffer(rig.context, 0, sizeof bytes, NULL, NULL);
        MUST(clEnqueueWriteBuffer(rig.queue, buffer, CL_FALSE, 0, sizeof bytes, bytes, 0, NULL,
                                  NULL));
        MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &buffer));
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
        MUST(clReleaseMemObject(buffer));
    }
    MUST(clFinish(rig.queue));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(tangled), MODE(noisy),       MODE(unwritten), MODE(thirds),   MODE(native),
        MODE(unknown), MODE(specialised), MODE(churn),     MODE(stateful),
    };
    return modes_run(modes, COUNT(modes), argc, argv);
}
