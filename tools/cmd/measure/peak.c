#include "cmd/measure/peak.h"

#include "output/json.h"
#include "replay/isolated.h"

enum {
    LEAST_BUFFER = 1 << 20,
    MOST_BUFFER = 512 << 20,
    SHARE_OF_MEMORY = 8, /* each buffer takes at most one part in so many */
    GROUP = 256,
    ROUNDS = 5,
    LEAST_ROUND_US = 4000, /* so that starting and waiting count for little */
    ENOUGH_US = 150000,
    MOST_LAUNCHES = 1024,
};

/* Some devices compress memory, so the data is noise. */
static char source[] =
    "#define I get_global_id(0)\n"
    "kernel void fill(global uint *from, global uint *to) {\n"
    "    uint x = (uint)I * 2654435761u; from[I] = x ^ x >> 15; to[I] = x; }\n"
    "kernel void narrow(global const uint *from, global uint *to) { to[I] = from[I]; }\n"
    "kernel void wide(global const uint4 *from, global uint4 *to) { to[I] = from[I]; }\n";

struct copy {
    const struct trial *trial;
    cl_command_queue queue;
    cl_kernel kernel;
    size_t element_bytes;
    size_t group; /* 0 leaves it to the driver */
};

static cl_kernel make_kernel(const struct trial *trial, cl_program program, const char *name,
                             const cl_mem buffers[2])
{
    cl_int status;
    cl_kernel kernel = CL(clCreateKernel)(program, name, &status);
    for (cl_uint i = 0; i < 2 && status == CL_SUCCESS; i++)
        status = CL(clSetKernelArg)(kernel, i, sizeof(cl_mem), &buffers[i]);
    isolated_check(status, "prepare the copy");
    return kernel;
}

/* By the host's clock, which needs no events and cannot flatter the device. */
static gint64 time_launches(struct copy copy, size_t bytes, unsigned count)
{
    const struct trial *trial = copy.trial;
    size_t items = bytes / copy.element_bytes;
    isolated_at_call(CALL_clEnqueueNDRangeKernel);
    gint64 began_us = g_get_monotonic_time();
    for (unsigned i = 0; i < count; i++)
        isolated_check(CL(clEnqueueNDRangeKernel)(copy.queue, copy.kernel, 1, NULL, &items,
                                                  copy.group ? &copy.group : NULL, 0, NULL, NULL),
                       "launch the copy");
    isolated_check(CL(clFinish)(copy.queue), "finish the copy");
    gint64 us = g_get_monotonic_time() - began_us;
    return MAX(us, 1);
}

/* In bytes a second. A first launch may compile, so there are two at least. */
static double best_rate(struct copy copy, size_t bytes)
{
    unsigned count = 1, rounds = 0;
    double best = 0;
    for (gint64 spent_us = 0; rounds < ROUNDS && (rounds < 2 || spent_us < ENOUGH_US);) {
        gint64 us = time_launches(copy, bytes, count);
        best = MAX(best, 2e6 * (double)bytes * count / (double)us);
        spent_us += us;
        if (us < LEAST_ROUND_US && count < MOST_LAUNCHES)
            count *= 2;
        else
            rounds++;
    }
    return best;
}

/* No one way is the fastest on every device. */
static struct copy fastest_way(struct copy copy, cl_program program, const cl_mem buffers[2],
                               size_t bytes)
{
    const struct trial *trial = copy.trial;
    struct copy best = copy;
    double most_rate = 0;
    for (int is_wide = 0; is_wide <= 1; is_wide++) {
        copy.kernel = make_kernel(trial, program, is_wide ? "wide" : "narrow", buffers);
        copy.element_bytes = is_wide ? sizeof(cl_uint4) : sizeof(cl_uint);
        size_t limit = 0;
        CL(clGetKernelWorkGroupInfo)
        (copy.kernel, trial->target->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
        for (copy.group = 0; copy.group <= MIN(limit, GROUP); copy.group += GROUP) {
            double rate = best_rate(copy, bytes);
            if (rate > most_rate)
                best = copy;
            most_rate = MAX(most_rate, rate);
        }
    }
    return best;
}

json_t *peak_copies(const struct trial *trial, const struct device *recorded)
{
    size_t most = MOST_BUFFER;
    while (most > LEAST_BUFFER && most > recorded->global_memory / SHARE_OF_MEMORY)
        most /= 2;
    cl_int status;
    cl_command_queue queue =
        CL(clCreateCommandQueue)(trial->context, trial->target->device, 0, &status);
    isolated_check(status, "create a queue");
    cl_mem buffers[2];
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++) {
        buffers[i] = CL(clCreateBuffer)(trial->context, CL_MEM_READ_WRITE, most, NULL, &status);
        isolated_check(status, "create a buffer");
    }
    struct build_spec spec = {BUILD_SPEC_SOURCE, BUILD_SPEC_BUILT, .code = source,
                              .size = sizeof source - 1};
    cl_program program = trial_build(trial, &spec, "the copy");
    struct copy copy = {trial, queue, make_kernel(trial, program, "fill", buffers), sizeof(cl_uint),
                        0};
    time_launches(copy, most, 1);
    copy = fastest_way(copy, program, buffers, most / 8);
    json_t *copies = json_array();
    for (size_t bytes = LEAST_BUFFER; bytes <= most; bytes *= 2)
        json_array_append_new(
            copies, JSON_NEW(MEMBER("bytes", 2 * bytes),
                             MEMBER("bytes_per_second", (uint64_t)best_rate(copy, bytes))));
    return copies;
}
