/* seeded_run SEED NAME...: random work on the first platform's devices, which get those names.
 * It prints all that it does, so that a test has a count that owes nothing to the trace:
 *
 *     call FUNCTION STATUS
 *     command DEVICE NAME BYTES FATE      FATE is run, aborted or abandoned
 *
 * Each device first gets one launch of the kernel on_NAME, and no other device gets that kernel. */
#include "support/program/rig.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_DEVICES = 4, QUEUES = 2, STEPS = 60, BUFFER_SIZE = 256 };

static const char *const kernel_names[] = {"alpha", "beta"};

static struct device {
    const char *name;
    cl_context context;
    cl_command_queue queues[QUEUES];
    cl_kernel kernels[COUNT(kernel_names)];
    cl_mem buffer;
} devices[MOST_DEVICES];

static unsigned seed;
static cl_int status;

static unsigned below(unsigned limit)
{
    return (unsigned)rand_r(&seed) / 256 % limit;
}

static bool tell(const char *function)
{
    say("call %s %d", function, status);
    return status == CL_SUCCESS;
}

#define CALL(function, ...) (status = function(__VA_ARGS__), tell(#function))
#define CREATE(result, function, ...) ((result) = function(__VA_ARGS__, &status), tell(#function))

static void launch(const struct device *device, cl_command_queue queue, cl_kernel kernel,
                   const char *name, cl_event gate, const char *fate)
{
    cl_event event;
    bool wants_event = below(2);
    if (!CALL(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &(size_t){1}, NULL, gate != NULL,
              gate ? &gate : NULL, wants_event ? &event : NULL))
        return;
    say("command %s %s 0 %s", device->name, name, fate);
    if (wants_event)
        CALL(clReleaseEvent, event);
}

static void set_up(struct device *device, cl_device_id id)
{
    char own_name[64], text[256];
    const char *source = text;
    cl_program program;
    cl_kernel own;
    snprintf(own_name, sizeof own_name, "on_%s", device->name);
    snprintf(text, sizeof text, "kernel void alpha() {} kernel void beta() {} kernel void %s() {}",
             own_name);
    CREATE(device->context, clCreateContext, NULL, 1, &id, NULL, NULL);
    for (unsigned i = 0; i < QUEUES; i++)
        CREATE(device->queues[i], clCreateCommandQueue, device->context, id,
               i ? CL_QUEUE_PROFILING_ENABLE : 0);
    CREATE(device->buffer, clCreateBuffer, device->context, CL_MEM_READ_WRITE, BUFFER_SIZE, NULL);
    CREATE(program, clCreateProgramWithSource, device->context, 1, &source, NULL);
    CALL(clBuildProgram, program, 0, NULL, "", NULL, NULL);
    for (unsigned i = 0; i < COUNT(kernel_names); i++)
        CREATE(device->kernels[i], clCreateKernel, program, kernel_names[i]);
    CREATE(own, clCreateKernel, program, own_name);
    launch(device, device->queues[0], own, own_name, NULL, "run");
}

static void transfer(const struct device *device, cl_command_queue queue)
{
    static char bytes[2 * BUFFER_SIZE];
    size_t size = 1 + below(BUFFER_SIZE + BUFFER_SIZE / 4); /* too many, now and then */
    bool reads = below(2), blocks = below(2);
    if (reads ? CALL(clEnqueueReadBuffer, queue, device->buffer, blocks, 0, size, bytes, 0, NULL,
                     NULL)
              : CALL(clEnqueueWriteBuffer, queue, device->buffer, blocks, 0, size, bytes, 0, NULL,
                     NULL))
        say("command %s %s %zu run", device->name, reads ? "device-to-host" : "host-to-device",
            size);
}

/* The launch waits for a user event, which fails or is never set. */
static void launch_in_vain(const struct device *device, cl_command_queue queue, bool aborts)
{
    cl_event gate;
    CREATE(gate, clCreateUserEvent, device->context);
    launch(device, queue, device->kernels[0], kernel_names[0], gate,
           aborts ? "aborted" : "abandoned");
    if (aborts)
        CALL(clSetUserEventStatus, gate, CL_OUT_OF_RESOURCES);
}

static void step(const struct device *device)
{
    cl_command_queue queue = device->queues[below(QUEUES)];
    unsigned choice = below(12), kernel = below(COUNT(kernel_names));
    if (choice < 6)
        launch(device, queue, device->kernels[kernel], kernel_names[kernel], NULL, "run");
    else if (choice < 9)
        transfer(device, queue);
    else if (choice == 9)
        launch_in_vain(device, queue, true);
    else if (choice == 10)
        CALL(clFinish, queue);
    else
        CALL(clSetKernelArg, NULL, 0, 0, NULL);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id ids[MOST_DEVICES];
    unsigned count = (unsigned)argc - 2;
    if (argc < 3 || count > MOST_DEVICES || !CALL(clGetPlatformIDs, 1, &platform, NULL) ||
        !CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, ids, NULL))
        rig_fatal("finding the devices", status);
    seed = (unsigned)strtoul(argv[1], NULL, 10);
    for (unsigned i = 0; i < count; i++) {
        devices[i].name = argv[i + 2];
        set_up(&devices[i], ids[i]);
    }
    for (unsigned i = 0; i < STEPS; i++)
        step(&devices[below(count)]);
    for (unsigned i = 0; i < count * QUEUES; i++)
        CALL(clFinish, devices[i / QUEUES].queues[i % QUEUES]);
    for (unsigned left = below(3); left > 0; left--) {
        const struct device *device = &devices[below(count)];
        launch_in_vain(device, device->queues[0], false);
    }
    if (!below(3))
        raise(SIGKILL);
}
