/* racing SCRIPT: runs commands on one buffer of ints. A word is a command, a queue, and perhaps
 * the part that it concerns: "fill,a read,b,hi". Queues a and b are in order, and o is not.
 *
 *     read, write, map       a transfer           finish, barrier
 *     after                  the next command waits for the one before
 *     callback               a read, from a callback on the command before, which has finished
 *     vendor                 fetches an enqueue function that ocltrace does not know
 *     bare                   gives a kernel the buffer's handle in the place of its address
 *     bands                  a thousand launches of `fill`, each on an element of its own
 *     any other              a launch of that kernel; with a capital, from a binary
 *
 *     lo, hi      a half, by its offset     sub0, sub1     a half, as a sub-buffer
 *
 * racing threads SCRIPT: each word is a step on one kernel, by thread 1 or 2, in just that order.
 * "1a" and "1b" set an argument to one value or another, and "1!" launches. "1*" sets it and
 * launches two thousand times.
 *
 * With RACING_GOES_ON set, so many calls follow that a small ring keeps none of these. */
#include "support/program/rig.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 2048 };

static const char source[] =
    "#define AT(p) p[get_global_id(0)]\n"
    "kernel void fill(global int *p, global int *own, int from) { p[get_global_id(0)] = 1; }\n"
    "kernel void bump(global int *p, global int *own, int from) {\n"
    "  size_t i = get_global_id(0); if (i >= 2048) return; p[i] += 2; }\n"
    "kernel void look(global int *p, global int *own, int from) {\n"
    "  int i = get_global_id(0); /* p[i] = 0; */ own[i] = p[i]; }\n"
    "kernel void peek(global const int *p, global int *own, int from) { AT(own) = AT(p); }\n"
    "kernel void cast(global const int *p, global int *own, int from) {\n"
    "  ((global int *)p)[get_global_id(0)] = 2; }\n"
    "kernel void drop(global const int *p, global int *own, int from) {\n"
    "  global int *q = p; q[get_global_id(0)] = 2; }\n"
    "kernel void hide(global int *p, global int *own, int from) { AT(p) = 3; }\n"
    "kernel void count(global int *p, global int *own, int from) { atomic_inc(&p[0]); }\n"
    "kernel void shift(global int *p, global int *own, int from) {\n"
    "  p[from + get_global_id(0) - get_global_offset(0)] = 4; }\n"
    "kernel void option(global int *p, global int *own, int from) {\n"
    "  if (from < 0) p[get_global_id(0)] = 5; }\n";

static cl_mem new_buffer(void)
{
    return clCreateBuffer(rig.context, CL_MEM_READ_WRITE, ITEMS * sizeof(int), NULL, NULL);
}

static cl_program from_binary(void)
{
    size_t size;
    MUST(clGetProgramInfo(rig.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    const unsigned char *bytes = malloc(size);
    MUST(clGetProgramInfo(rig.program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    cl_program program =
        clCreateProgramWithBinary(rig.context, 1, &rig.device, &size, &bytes, NULL, NULL);
    MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    free((void *)bytes);
    return program;
}

static cl_kernel new_kernel(char *name, cl_mem buffer, int from)
{
    cl_program program = isupper(*name) ? from_binary() : rig.program;
    *name = (char)tolower(*name);
    cl_kernel kernel = rig_new_kernel(program, name, buffer);
    MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &(cl_mem){new_buffer()}));
    MUST(clSetKernelArg(kernel, 2, sizeof from, &from));
    return kernel;
}

struct later_read {
    cl_command_queue queue;
    cl_mem buffer;
    atomic_int is_enqueued;
};

static void CL_CALLBACK read_now(cl_event event, cl_int status, void *data)
{
    static int value;
    struct later_read *read = data;
    (void)event, (void)status;
    MUST(clEnqueueReadBuffer(read->queue, read->buffer, 0, 0, sizeof value, &value, 0, NULL, NULL));
    read->is_enqueued = 1;
}

/* Drivers run the callback of a finished command at once. */
static void read_in_callback(cl_event event, struct later_read *read)
{
    MUST(clFlush(rig.queue));
    rig_sleep_ms(200);
    MUST(clSetEventCallback(event, CL_COMPLETE, read_now, read));
    MUST(!rig_await(&read->is_enqueued, 1, 30000));
}

static void launch_bands(cl_command_queue queue, cl_mem buffer)
{
    cl_kernel kernel = new_kernel((char[]){"fill"}, buffer, 0);
    for (size_t first = 0; first < 1000; first++)
        MUST(clEnqueueNDRangeKernel(queue, kernel, 1, &first, &(size_t){1}, NULL, 0, NULL, NULL));
}

static void enqueue(char *name, cl_command_queue queue, const char *part, cl_mem buffer, bool waits)
{
    static int host[2][ITEMS];
    static cl_event latest;
    size_t count = part ? ITEMS / 2 : ITEMS, first = part && *part == 'h' ? count : 0;
    size_t size = count * sizeof(int), offset = first * sizeof(int);
    const cl_event *list = waits ? (cl_event[]){latest} : NULL;
    if (part && *part == 's')
        buffer = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                   &(cl_buffer_region){part[3] == '1' ? size : 0, size}, NULL);
    if (strcmp(name, "finish") == 0)
        MUST(clFinish(queue));
    else if (strcmp(name, "barrier") == 0)
        MUST(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    else if (strcmp(name, "vendor") == 0)
        MUST(!clGetExtensionFunctionAddressForPlatform(rig.platform, "clEnqueueUnknownFAKE"));
    else if (strcmp(name, "bare") == 0)
        MUST(clSetKernelArg(rig.kernel, 0, sizeof buffer, buffer));
    else if (strcmp(name, "bands") == 0)
        launch_bands(queue, buffer);
    else if (strcmp(name, "callback") == 0)
        read_in_callback(latest, &(struct later_read){queue, buffer, 0});
    else if (strcmp(name, "read") == 0)
        MUST(clEnqueueReadBuffer(queue, buffer, 0, offset, size, host[0], waits, list, &latest));
    else if (strcmp(name, "write") == 0)
        MUST(clEnqueueWriteBuffer(queue, buffer, 0, offset, size, host[1], waits, list, &latest));
    else if (strcmp(name, "map") == 0)
        MUST(!clEnqueueMapBuffer(queue, buffer, 0, CL_MAP_READ, offset, size, waits, list, &latest,
                                 NULL));
    else
        MUST(clEnqueueNDRangeKernel(queue, new_kernel(name, buffer, (int)first), 1, &first, &count,
                                    NULL, waits, list, &latest));
}

static void run_commands(char *script)
{
    cl_command_queue queues[] = {rig.queue, rig_new_queue(0),
                                 rig_new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    cl_mem buffer = new_buffer();
    bool waits = false;
    for (char *word; (word = strsep(&script, " "));) {
        char *name = strsep(&word, ",");
        const char *queue = strsep(&word, ",");
        if (queue)
            enqueue(name, queues[*queue == 'o' ? 2 : *queue == 'b'], word, buffer, waits);
        waits = !queue;
    }
    for (size_t i = 0; i < COUNT(queues); i++)
        MUST(clFinish(queues[i]));
}

static const char *steps;
static pthread_barrier_t turn;

static void set_and_launch_many(void)
{
    for (int i = 0; i < 2000; i++) {
        MUST(clSetKernelArg(rig.kernel, 2, sizeof i, &i));
        MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
    }
}

static void *take_turns(void *name)
{
    for (const char *step = steps; *step; step += step[2] ? 3 : 2) {
        if (step[0] == *(char *)name && step[1] == '!')
            MUST(rig_launch(rig.queue, rig.kernel, NULL, NULL));
        else if (step[0] == *(char *)name && step[1] == '*')
            set_and_launch_many();
        else if (step[0] == *(char *)name)
            MUST(clSetKernelArg(rig.kernel, 2, sizeof(int), &(int){step[1]}));
        pthread_barrier_wait(&turn);
    }
    return NULL;
}

static int go_on(void)
{
    size_t size;
    for (int i = 0; getenv("RACING_GOES_ON") && i < 100000; i++)
        MUST(clGetMemObjectInfo(rig.counter, CL_MEM_SIZE, sizeof size, &size, NULL));
    return clFinish(rig.queue);
}

int main(int argc, char **argv)
{
    MUST(argc < 2);
    rig_setup_with(source, "fill");
    if (argc == 2) {
        run_commands(argv[1]);
        return go_on();
    }
    pthread_t second;
    steps = argv[2];
    MUST(clSetKernelArg(rig.kernel, 1, sizeof(cl_mem), &rig.counter));
    MUST(pthread_barrier_init(&turn, NULL, 2));
    MUST(pthread_create(&second, NULL, take_turns, "2"));
    take_turns("1");
    MUST(pthread_join(second, NULL));
    return go_on();
}
