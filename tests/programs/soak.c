/* soak SEED CALLS PROCESSES THREADS: a service's day, in about CALLS calls over all its threads.
 * Most calls poll. Among them are launches, transfers, short-lived objects, builds and errors, and
 * the kernel `midday` runs only half way through. At its end each process prints its own counts,
 * which owe nothing to the trace:
 *
 *     call FUNCTION COUNT ERRORS
 *     kernel NAME LAUNCHES
 *     bytes DIRECTION COUNT
 *     builds STATUS COUNT
 *
 * With SOAK_BRIEF_POLLS set, no loop is long enough for the trace to fold it.
 * With SOAK_HEALTHY set, nothing fails. With SOAK_MISUSE set, the first thread uses a released
 * buffer, aborts a launch and leaks a few buffers half way through.
 */
#include "support/program/rig.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_THREADS = 64, BUFFER_SIZE = 4096, MOST_POLLS = 400, BUILDS_A_THREAD = 12 };

/* clang-format off */
#define FUNCTIONS(X) \
    X(clGetPlatformIDs) X(clGetDeviceIDs) X(clCreateContext) X(clReleaseContext) \
    X(clCreateCommandQueue) X(clReleaseCommandQueue) X(clCreateBuffer) X(clReleaseMemObject) \
    X(clGetMemObjectInfo) X(clCreateProgramWithSource) X(clBuildProgram) X(clReleaseProgram) \
    X(clCreateKernel) X(clReleaseKernel) X(clSetKernelArg) X(clEnqueueNDRangeKernel) \
    X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clFlush) X(clFinish) X(clGetEventInfo) \
    X(clReleaseEvent) X(clCreateUserEvent) X(clSetUserEventStatus) X(clCreateSubBuffer)
/* clang-format on */
#define AS_ID(name) ID_##name,
#define AS_NAME(name) #name,
enum { FUNCTIONS(AS_ID) FUNCTION_COUNT };
static const char *const function_names[] = {FUNCTIONS(AS_NAME)};

enum { STEADY, MIDDAY, KERNEL_COUNT };
static const char *const kernel_names[] = {"steady", "midday"};
static const char source[] = "kernel void steady(global int *p, int n) { p[0] += n; }\n"
                             "kernel void midday(global int *p, int n) { p[0] -= n; }\n";

struct counts {
    unsigned long calls[FUNCTION_COUNT], errors[FUNCTION_COUNT], launches[KERNEL_COUNT];
    unsigned long read, written;
};

struct worker {
    pthread_t thread;
    unsigned seed;
    unsigned long made, goal;
    struct counts counts;
    cl_int status;
    cl_command_queue queue;
    cl_kernel kernels[KERNEL_COUNT];
    cl_mem buffer;
    char data[BUFFER_SIZE];
};

static struct worker workers[MOST_THREADS];
static cl_device_id device;
static cl_context context;
static bool is_healthy, misuses;
static unsigned most_polls;

static bool count(struct worker *self, int id)
{
    self->made++;
    self->counts.calls[id]++;
    self->counts.errors[id] += self->status != CL_SUCCESS;
    return self->status == CL_SUCCESS;
}

#define CALL(name, ...) (self->status = name(__VA_ARGS__), count(self, ID_##name))
#define CREATE(result, name, ...) \
    ((result) = name(__VA_ARGS__, &self->status), count(self, ID_##name))

static unsigned below(struct worker *self, unsigned limit)
{
    return (unsigned)rand_r(&self->seed) / 256 % limit;
}

static cl_program build(struct worker *self, const char *text)
{
    cl_program program;
    CREATE(program, clCreateProgramWithSource, context, 1, &text, NULL);
    CALL(clBuildProgram, program, 1, &device, "", NULL, NULL);
    return program;
}

static cl_mem new_buffer(struct worker *self, size_t size)
{
    cl_mem buffer;
    return CREATE(buffer, clCreateBuffer, context, CL_MEM_READ_WRITE, size, NULL) ? buffer : NULL;
}

static void launch(struct worker *self, int kernel, cl_mem buffer, cl_event gate, cl_event *event)
{
    size_t size = 64U << below(self, 3);
    CALL(clSetKernelArg, self->kernels[kernel], 1, sizeof(cl_int), &(cl_int){(cl_int)self->made});
    if (buffer)
        CALL(clSetKernelArg, self->kernels[kernel], 0, sizeof buffer, &buffer);
    self->counts.launches[kernel] +=
        CALL(clEnqueueNDRangeKernel, self->queue, self->kernels[kernel], 1, NULL, &size, NULL,
             gate != NULL, gate ? &gate : NULL, event);
}

static void launch_and_poll(struct worker *self)
{
    cl_event event;
    cl_int state;
    launch(self, STEADY, self->buffer, NULL, &event);
    CALL(clFlush, self->queue);
    for (unsigned left = below(self, most_polls); left > 0; left--)
        CALL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    CALL(clReleaseEvent, event);
}

static void transfer(struct worker *self)
{
    size_t size = 1 + below(self, BUFFER_SIZE);
    cl_mem buffer = new_buffer(self, BUFFER_SIZE);
    if (CALL(clEnqueueWriteBuffer, self->queue, buffer, CL_FALSE, 0, size, self->data, 0, NULL,
             NULL))
        self->counts.written += size;
    if (CALL(clEnqueueReadBuffer, self->queue, buffer, CL_TRUE, 0, size / 2 + 1, self->data, 0,
             NULL, NULL))
        self->counts.read += size / 2 + 1;
    CALL(clReleaseMemObject, buffer);
}

/* A fault, a question, and a request that is mended at once. */
static void fail(struct worker *self)
{
    CALL(clEnqueueReadBuffer, self->queue, self->buffer, CL_TRUE, 1, BUFFER_SIZE, self->data, 0,
         NULL, NULL);
    CALL(clGetMemObjectInfo, self->buffer, 0x7777, BUFFER_SIZE, self->data, NULL);
    new_buffer(self, (size_t)-1);
    CALL(clReleaseMemObject, new_buffer(self, BUFFER_SIZE));
}

/* The sub-buffer keeps the released buffer alive in the driver. */
static void misuse(struct worker *self)
{
    cl_event gate;
    cl_buffer_region region = {0, BUFFER_SIZE};
    cl_mem buffer = new_buffer(self, BUFFER_SIZE), part;
    CREATE(part, clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    CALL(clSetKernelArg, self->kernels[MIDDAY], 0, sizeof buffer, &buffer);
    CALL(clReleaseMemObject, buffer);
    for (int i = 0; i < 3; i++)
        CALL(clGetMemObjectInfo, buffer, CL_MEM_SIZE, sizeof(size_t), self->data, NULL);
    launch(self, MIDDAY, NULL, NULL, NULL);
    CREATE(gate, clCreateUserEvent, context);
    launch(self, MIDDAY, self->buffer, gate, NULL);
    CALL(clSetUserEventStatus, gate, CL_OUT_OF_RESOURCES);
    CALL(clReleaseEvent, gate);
    CALL(clReleaseMemObject, part);
    for (int i = 0; i < 5; i++)
        new_buffer(self, BUFFER_SIZE);
}

/* One of the day's equal parts. */
static void work(struct worker *self, unsigned part)
{
    CALL(clReleaseProgram, build(self, !is_healthy && part % 3 == 1 ? "#error no\n" : source));
    if (part == BUILDS_A_THREAD / 2) {
        for (unsigned left = 1 + below(self, 20); left > 0; left--)
            launch(self, MIDDAY, self->buffer, NULL, NULL);
        if (misuses && self == workers)
            misuse(self);
    }
    while (self->made < self->goal / BUILDS_A_THREAD * (part + 1)) {
        unsigned choice = below(self, 100);
        if (choice < 80)
            launch_and_poll(self);
        else if (choice < 95)
            transfer(self);
        else if (choice < 99 || is_healthy || part == 0 || part == BUILDS_A_THREAD - 1)
            CALL(clFinish, self->queue);
        else
            fail(self);
    }
}

static void *serve(void *worker)
{
    struct worker *self = worker;
    cl_program program = build(self, source);
    CREATE(self->queue, clCreateCommandQueue, context, device, 0);
    self->buffer = new_buffer(self, BUFFER_SIZE);
    for (int i = 0; i < KERNEL_COUNT; i++)
        CREATE(self->kernels[i], clCreateKernel, program, kernel_names[i]);
    for (unsigned part = 0; part < BUILDS_A_THREAD; part++)
        work(self, part);
    CALL(clFinish, self->queue);
    for (int i = 0; i < KERNEL_COUNT; i++)
        CALL(clReleaseKernel, self->kernels[i]);
    CALL(clReleaseProgram, program);
    CALL(clReleaseMemObject, self->buffer);
    CALL(clReleaseCommandQueue, self->queue);
    return NULL;
}

static void report(unsigned threads)
{
    struct counts all = {0};
    for (const struct worker *each = workers; each < workers + threads; each++) {
        for (int i = 0; i < FUNCTION_COUNT; i++) {
            all.calls[i] += each->counts.calls[i];
            all.errors[i] += each->counts.errors[i];
        }
        for (int i = 0; i < KERNEL_COUNT; i++)
            all.launches[i] += each->counts.launches[i];
        all.read += each->counts.read;
        all.written += each->counts.written;
    }
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (all.calls[i])
            say("call %s %lu %lu", function_names[i], all.calls[i], all.errors[i]);
    for (int i = 0; i < KERNEL_COUNT; i++)
        say("kernel %s %lu", kernel_names[i], all.launches[i]);
    say("bytes device-to-host %lu\nbytes host-to-device %lu", all.read, all.written);
    unsigned long failed = all.errors[ID_clBuildProgram];
    say("builds success %lu\nbuilds error %lu", all.calls[ID_clBuildProgram] - failed, failed);
}

static void run_process(unsigned seed, unsigned long calls, unsigned threads)
{
    struct worker *self = workers;
    cl_platform_id platform;
    if (!CALL(clGetPlatformIDs, 1, &platform, NULL) ||
        !CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) ||
        !CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL))
        rig_fatal("finding a device", self->status);
    for (unsigned i = 0; i < threads; i++) {
        workers[i].seed = seed * MOST_THREADS + i;
        workers[i].goal = calls / threads;
        MUST(pthread_create(&workers[i].thread, NULL, serve, &workers[i]));
    }
    for (unsigned i = 0; i < threads; i++)
        pthread_join(workers[i].thread, NULL);
    CALL(clReleaseContext, context);
    report(threads);
}

int main(int argc, char **argv)
{
    unsigned long numbers[4] = {0};
    for (int i = 1; argc == 5 && i < argc; i++)
        numbers[i - 1] = strtoul(argv[i], NULL, 10);
    unsigned processes = (unsigned)numbers[2], threads = (unsigned)numbers[3], number = 1;
    if (!processes || !threads || threads > MOST_THREADS)
        rig_fatal("usage: soak SEED CALLS PROCESSES THREADS", 0);
    is_healthy = getenv("SOAK_HEALTHY");
    misuses = getenv("SOAK_MISUSE");
    most_polls = getenv("SOAK_BRIEF_POLLS") ? MOST_POLLS / 4 : MOST_POLLS;
    while (number < processes && fork() > 0)
        number++;
    run_process((unsigned)numbers[0] * processes + number, numbers[1] / processes, threads);
    int status = 0;
    while (number == processes && !status && wait(&status) > 0)
        continue;
    return status != 0;
}
