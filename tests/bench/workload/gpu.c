/* Patterns for a GPU: launches that fill it, and kernels of known length on NVIDIA. */
#include "worker.h"

static const char stencil_source[] =
    "kernel void heat(global float *to, global const float *from) {\n"
    "    int n = get_global_size(0), x = get_global_id(0), y = get_global_id(1), i = y * n + x;\n"
    "    if (x && y && x < n - 1 && y < n - 1)\n"
    "        to[i] = (from[i] + from[i - 1] + from[i + 1] + from[i - n] + from[i + n]) / 5;\n"
    "}\n";

#define SPINNING(us)                                                               \
    "kernel void spin_" #us "(global int *unused) { for (ulong end = now() + " #us \
    "000; now() < end;); }\n"

static const char spin_source[] = "ulong now(void) { ulong t; asm volatile(\"mov.u64 %0, "
                                  "%%globaltimer;\" : \"=l\"(t)); return t; }\n" //
    SPINNING(1) SPINNING(5) SPINNING(20) SPINNING(200);

enum { NARROW = 512, WIDE = 4096 };

static void make_grids(struct worker *worker)
{
    for (int i = 0; i < 2; i++)
        worker->many[i] = worker_new_buffer(sizeof(float) * WIDE * WIDE);
    worker->kernel = rig_new_kernel(rig_build(stencil_source), "heat", worker->many[0]);
}

static void diffuse(struct worker *worker, size_t side)
{
    for (long i = 0; i < worker->iterations; i++) {
        MUST(clSetKernelArg(worker->kernel, 0, sizeof(void *), &worker->many[i % 2]));
        MUST(clSetKernelArg(worker->kernel, 1, sizeof(void *), &worker->many[1 - i % 2]));
        MUST(clEnqueueNDRangeKernel(worker->queue, worker->kernel, 2, NULL, (size_t[]){side, side},
                                    (size_t[]){32, 8}, 0, NULL, NULL));
    }
    MUST(clFinish(worker->queue));
}

static void diffuse_narrow(struct worker *worker)
{
    diffuse(worker, NARROW);
}

static void diffuse_wide(struct worker *worker)
{
    diffuse(worker, WIDE);
}

static void spin(struct worker *worker)
{
    static const char *const names[] = {"spin_1", "spin_5", "spin_20", "spin_200"};
    static const int in_a_row[] = {100, 10, 2, 1};
    cl_program program = rig_build(spin_source);
    for (size_t k = 0; k < COUNT(names); k++)
        worker->many[k] = rig_new_kernel(program, names[k], worker->buffer);
    for (long i = 0; i < worker->iterations; i++) {
        for (size_t k = 0; k < COUNT(names); k++)
            rig_launch_many(worker->queue, worker->many[k], in_a_row[k]);
        MUST(clFinish(worker->queue));
    }
}

const struct pattern gpu_patterns[] = {
    {"stencil", diffuse_narrow, make_grids},
    {"wide-stencil", diffuse_wide, make_grids},
    {"known-time", spin, NULL},
    {0},
};
