/* Patterns that enqueue work. Most finish after each batch. */
#include "worker.h"

#include <stddef.h>
#include <stdio.h>

enum { QUEUES = 64, WAIT_LIST = 64, MIXED_ITEMS = 4096 };

static const size_t items = WORK_ITEMS;

static void launch_on(struct worker *worker, cl_command_queue queue, cl_kernel kernel, size_t size)
{
    MUST(
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, NULL, 0, NULL, worker_event(worker)));
}

static bool ends_batch(const struct worker *worker, int i)
{
    return i % BATCH == BATCH - 1 || i == worker->iterations - 1;
}

static void finish_batch(struct worker *worker, int i)
{
    if (ends_batch(worker, i)) {
        MUST(clFinish(worker->queue));
        worker_read_times(worker);
    }
}

static void launch_with(struct worker *worker, cl_kernel kernel, cl_mem buffer, int i)
{
    worker_set_args(kernel, buffer, i);
    launch_on(worker, worker->queue, kernel, items);
    finish_batch(worker, i);
}

static void launch(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++)
        launch_with(worker, worker->kernel, worker->buffer, i);
}

/* With a result, which a replay can check. */
static void launch_then_read(struct worker *worker)
{
    float first;
    launch(worker);
    MUST(clEnqueueReadBuffer(worker->queue, worker->buffer, CL_TRUE, 0, sizeof first, &first, 0,
                             NULL, NULL));
}

static void launch_and_read(struct worker *worker)
{
    for (long i = 0; i < worker->iterations; i++) {
        float first;
        launch_on(worker, worker->queue, worker->kernel, items);
        MUST(clEnqueueReadBuffer(worker->queue, worker->buffer, CL_TRUE, 0, sizeof first, &first, 0,
                                 NULL, worker_event(worker)));
        worker_read_times(worker);
    }
}

static void write_buffer(struct worker *worker)
{
    static const float data[WORK_ITEMS];
    for (int i = 0; i < worker->iterations; i++) {
        MUST(clEnqueueWriteBuffer(worker->queue, worker->buffer, CL_FALSE, 0, sizeof data, data, 0,
                                  NULL, worker_event(worker)));
        finish_batch(worker, i);
    }
}

static void make_events(struct worker *worker)
{
    for (int i = 0; i < WAIT_LIST; i++)
        MUST(clEnqueueNDRangeKernel(worker->queue, worker->kernel, 1, NULL, &items, NULL, 0, NULL,
                                    (cl_event *)&worker->many[i]));
    MUST(clFinish(worker->queue));
}

static void launch_after_events(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++) {
        MUST(clEnqueueNDRangeKernel(worker->queue, worker->kernel, 1, NULL, &items, NULL, WAIT_LIST,
                                    (cl_event *)worker->many, worker_event(worker)));
        finish_batch(worker, i);
    }
}

static void make_queues(struct worker *worker)
{
    for (int i = 0; i < QUEUES; i++)
        worker->many[i] = worker_new_queue(worker, 0);
}

static void launch_on_queues(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++) {
        launch_on(worker, worker->many[i % QUEUES], worker->kernel, items);
        for (int queue = 0; ends_batch(worker, i) && queue < QUEUES; queue++)
            MUST(clFinish(worker->many[queue]));
        finish_batch(worker, i);
    }
}

static void make_buffers(struct worker *worker)
{
    for (int i = 0; i < MANY; i++)
        worker->many[i] = worker_new_buffer(WORK_ITEMS * sizeof(float));
}

static void launch_on_buffers(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++)
        launch_with(worker, worker->kernel, worker->many[i % MANY], i);
}

static void make_kernels(struct worker *worker)
{
    for (int i = 0; i < MANY; i++)
        worker->many[i] = worker_new_kernel(worker, "tiny");
}

static void launch_kernels(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++)
        launch_with(worker, worker->many[i % MANY], worker->buffer, i);
}

static void launch_programs(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++) {
        char name[16], source[80];
        snprintf(name, sizeof name, "k%d", i);
        snprintf(source, sizeof source, RIG_KERNEL("%s"), name);
        cl_program program = rig_build(source);
        cl_kernel kernel = rig_new_kernel(program, name, rig.counter);
        launch_on(worker, worker->queue, kernel, 1);
        finish_batch(worker, i);
        MUST(clReleaseKernel(kernel) | clReleaseProgram(program));
    }
}

static void launch_sizes(struct worker *worker)
{
    static const float data[WORK_ITEMS];
    for (int i = 0; i < worker->iterations; i++) {
        cl_mem buffer = worker_new_buffer(sizeof data + (size_t)i);
        MUST(clEnqueueWriteBuffer(worker->queue, buffer, CL_FALSE, 0, sizeof data, data, 0, NULL,
                                  NULL));
        launch_with(worker, worker->kernel, buffer, i);
        MUST(clReleaseMemObject(buffer));
    }
}

static void make_out_of_order(struct worker *worker)
{
    worker->queue = worker_new_queue(worker, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* Never waits, and never sees a command finish. It rests so that the driver keeps up. */
static void launch_blindly(struct worker *worker)
{
    worker->self_timed = false;
    for (int i = 0; i < worker->iterations; i++) {
        launch_on(worker, worker->queue, worker->kernel, items);
        if (ends_batch(worker, i)) {
            MUST(clFlush(worker->queue));
            rig_sleep_ms(2);
        }
    }
}

static void make_mixture(struct worker *worker)
{
    worker->buffer = worker_new_buffer(MIXED_ITEMS * sizeof(float));
    worker->many[0] = worker_new_kernel(worker, "varied");
    worker->many[1] = worker_new_kernel(worker, "sized");
    worker->many[2] = worker_new_kernel(worker, "rare");
}

/* What sampling finds hardest: a length that varies with a short period, one kernel at two sizes,
 * and a long kernel now and then. */
static void launch_mixture(struct worker *worker)
{
    for (int i = 0; i < worker->iterations; i++) {
        bool rare = i % 1000 == 999;
        cl_kernel kernel = worker->many[rare ? 2 : i % 2];
        int rounds = rare ? 200000 : i % 2 ? 2000 : i % 8 ? 4000 : 12000;
        worker_set_args(kernel, worker->buffer, rounds);
        launch_on(worker, worker->queue, kernel, i % 16 == 1 ? 8 * items : items);
        finish_batch(worker, i);
    }
}

const struct pattern command_patterns[] = {
    {"launch", launch, NULL},
    {"result", launch_then_read, NULL},
    {"sync", launch_and_read, NULL},
    {"write", write_buffer, NULL},
    {"wait-list", launch_after_events, make_events},
    {"queues", launch_on_queues, make_queues},
    {"buffers", launch_on_buffers, make_buffers},
    {"kernels", launch_kernels, make_kernels},
    {"programs", launch_programs, NULL},
    {"sizes", launch_sizes, NULL},
    {"out-of-order", launch, make_out_of_order},
    {"blind", launch_blindly, NULL},
    {"mixed", launch_mixture, make_mixture},
    {0},
};
