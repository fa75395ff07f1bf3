/* One thread of the benchmark's workload, and the patterns of calls that it can run. */
#pragma once

#include "support/program/rig.h"

enum { WORK_ITEMS = 64, BATCH = 256, MANY = 256 };

struct worker {
    long iterations;
    bool self_timed; /* reads every command's times itself: the least that any tracer can add */
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffer;
    void *many[MANY]; /* queues, buffers, kernels or events, as the pattern prepared them */
    cl_event timed[2 * BATCH];
    int timed_count;
};

struct pattern {
    const char *name;
    void (*run)(struct worker *);
    void (*prepare)(struct worker *); /* not timed; may be NULL */
};

/* Each list ends with a NULL name. */
extern const struct pattern call_patterns[], command_patterns[], gpu_patterns[];

void worker_init(struct worker *worker);
cl_command_queue worker_new_queue(const struct worker *worker, cl_command_queue_properties flags);
cl_kernel worker_new_kernel(const struct worker *worker, const char *name);
cl_mem worker_new_buffer(size_t size);
void worker_set_args(cl_kernel kernel, cl_mem buffer, int number);

/* Where the next command's event goes: NULL unless the worker times itself. */
cl_event *worker_event(struct worker *worker);

/* Reads and releases those events, once their commands are over. */
void worker_read_times(struct worker *worker);
