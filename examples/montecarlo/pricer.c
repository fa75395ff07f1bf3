#include "montecarlo.h"

#include <stdio.h>
#include <time.h>

/* The kernel's arguments. */
enum { SPOT, STRIKE, YEARS, RATE, SIGMA, FIRST_OPTION, PRICE, ERROR, ARGUMENTS };

struct pricer {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffers[ARGUMENTS]; /* NULL where an argument is not one */
};

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void build(struct pricer *pricer, cl_device_id device, size_t samples)
{
    char options[256];
    snprintf(options, sizeof options,
             "-D__DO_FLOAT__ -cl-denorms-are-zero -cl-fast-relaxed-math "
             "-cl-single-precision-constant -DNSAMP=%zu",
             samples);
    printf("Build options: %s\n", options);

    cl_int status;
    pricer->program = build_program(pricer->context, device, options);
    pricer->kernel = clCreateKernel(pricer->program, "price_options", &status);
    check(status, "clCreateKernel");
}

static void set_argument(struct pricer *pricer, cl_uint index, size_t size, const void *value)
{
    check(clSetKernelArg(pricer->kernel, index, size, value), "clSetKernelArg");
}

/* An input if it has `contents`, and otherwise an output. */
static void add_buffer(struct pricer *pricer, cl_uint index, size_t size, const float *contents)
{
    cl_int status;
    cl_mem_flags flags = contents ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY;
    cl_mem buffer = clCreateBuffer(pricer->context, flags, size, NULL, &status);
    check(status, "clCreateBuffer");
    if (contents)
        check(
            clEnqueueWriteBuffer(pricer->queue, buffer, CL_FALSE, 0, size, contents, 0, NULL, NULL),
            "clEnqueueWriteBuffer");
    pricer->buffers[index] = buffer;
    set_argument(pricer, index, sizeof(cl_mem), &buffer);
}

static void read_buffer(struct pricer *pricer, cl_uint index, size_t size, float *results)
{
    check(clEnqueueReadBuffer(pricer->queue, pricer->buffers[index], CL_TRUE, 0, size, results, 0,
                              NULL, NULL),
          "clEnqueueReadBuffer");
}

static void price(struct pricer *pricer, struct portfolio *portfolio, size_t batches)
{
    size_t size = portfolio->count * sizeof(float);
    add_buffer(pricer, SPOT, size, portfolio->spot);
    add_buffer(pricer, STRIKE, size, portfolio->strike);
    add_buffer(pricer, YEARS, size, portfolio->years);
    add_buffer(pricer, PRICE, size, NULL);
    add_buffer(pricer, ERROR, size, NULL);
    set_argument(pricer, RATE, sizeof(cl_float), &(cl_float){RISK_FREE_RATE});
    set_argument(pricer, SIGMA, sizeof(cl_float), &(cl_float){VOLATILITY});

    size_t batch_size = (portfolio->count + batches - 1) / batches;
    for (size_t first = 0; first < portfolio->count; first += batch_size) {
        size_t left = portfolio->count - first;
        size_t work_items = left < batch_size ? left : batch_size;
        set_argument(pricer, FIRST_OPTION, sizeof(cl_uint), &(cl_uint){(cl_uint)first});
        check(clEnqueueNDRangeKernel(pricer->queue, pricer->kernel, 1, NULL, &work_items, NULL, 0,
                                     NULL, NULL),
              "clEnqueueNDRangeKernel");
    }
    read_buffer(pricer, PRICE, size, portfolio->price);
    read_buffer(pricer, ERROR, size, portfolio->error);
}

static void release(struct pricer *pricer)
{
    for (size_t i = 0; i < ARGUMENTS; i++)
        if (pricer->buffers[i])
            clReleaseMemObject(pricer->buffers[i]);
    clReleaseKernel(pricer->kernel);
    clReleaseProgram(pricer->program);
    clReleaseCommandQueue(pricer->queue);
    clReleaseContext(pricer->context);
}

double pricer_run(cl_device_id device, struct portfolio *portfolio, size_t samples, size_t batches)
{
    struct pricer pricer = {0};
    cl_int status;
    pricer.context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    pricer.queue = clCreateCommandQueue(pricer.context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    build(&pricer, device, samples);

    double start = seconds_now();
    price(&pricer, portfolio, batches);
    double seconds = seconds_now() - start;
    release(&pricer);
    return seconds;
}
