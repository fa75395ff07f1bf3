#include "cmd/measure/trial.h"

#include "output/json.h"
#include "replay/isolated.h"
#include "replay/specs.h"

#include <unistd.h>

#define CL(name) TARGET_CL(trial->target, name)

enum {
    ELEMENT_BYTES = 16,
    LEAST_BUFFER = 1 << 20,
    MOST_BUFFER = 512 << 20,
    SHARE_OF_MEMORY = 8, /* each buffer takes at most one part in so many */
    ROUNDS = 5,
    LEAST_ROUND_US = 4000, /* so that starting and waiting count for little */
    MOST_LAUNCHES = 1024,
};

/* Some devices compress memory, so the data is noise. */
static char source[] = "kernel void fill(global uint4 *from, global uint4 *to) {\n"
                       "    uint4 x = (uint)get_global_id(0) * (uint4)(2654435761u, 2246822519u, "
                       "3266489917u, 668265263u);\n"
                       "    from[get_global_id(0)] = x ^ x >> 15; to[get_global_id(0)] = x; }\n"
                       "kernel void copy(global const uint4 *from, global uint4 *to) {\n"
                       "    to[get_global_id(0)] = from[get_global_id(0)]; }\n";

struct trial trial_open(const struct device *recorded)
{
    struct trial opened = {.target = target_choose(NULL, recorded)}, *trial = &opened;
    cl_uint units = 0;
    CL(clGetDeviceInfo)
    (trial->target->device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    if (!target_is_as_recorded(trial->target, recorded) || units != recorded->compute_units)
        isolated_fail("this machine does not offer that device, with the same driver and as many "
                      "compute units");
    if (recorded->type & CL_DEVICE_TYPE_CPU &&
        !g_str_equal(recorded->catalog->process->host, g_get_host_name()))
        isolated_fail("its memory is that of the host %s", recorded->catalog->process->host);
    cl_int status;
    trial->context = CL(clCreateContext)(NULL, 1, &trial->target->device, NULL, NULL, &status);
    isolated_check(status, "create a context");
    return opened;
}

static cl_program build(const struct trial *trial, const struct build_spec *spec, const char *what)
{
    const struct target *target = trial->target;
    cl_int status;
    isolated_at_call(CALL_clBuildProgram);
    cl_program program = build_spec_build(
        spec, &(struct build_spec_target){target->functions, trial->context, target->device},
        &status);
    isolated_check(status, "build %s", what);
    return program;
}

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
static gint64 time_launches(const struct trial *trial, cl_command_queue queue, cl_kernel kernel,
                            size_t bytes, unsigned count)
{
    size_t items = bytes / ELEMENT_BYTES;
    isolated_at_call(CALL_clEnqueueNDRangeKernel);
    gint64 began_us = g_get_monotonic_time();
    for (unsigned i = 0; i < count; i++)
        isolated_check(
            CL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL),
            "launch the copy");
    isolated_check(CL(clFinish)(queue), "finish the copy");
    gint64 us = g_get_monotonic_time() - began_us;
    return MAX(us, 1);
}

static json_t *time_copy(const struct trial *trial, cl_command_queue queue, cl_kernel copy,
                         size_t bytes)
{
    unsigned count = 1;
    double best = 0;
    for (unsigned round = 0; round < ROUNDS;) {
        gint64 us = time_launches(trial, queue, copy, bytes, count);
        best = MAX(best, 2e6 * (double)bytes * count / (double)us);
        if (us < LEAST_ROUND_US && count < MOST_LAUNCHES)
            count *= 2;
        else
            round++;
    }
    return JSON_NEW(MEMBER("bytes", 2 * bytes), MEMBER("bytes_per_second", (uint64_t)best));
}

json_t *trial_copies(const struct trial *trial, const struct device *recorded)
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
    cl_program program = build(trial, &spec, "the copy");
    time_launches(trial, queue, make_kernel(trial, program, "fill", buffers), most, 1);
    cl_kernel copy = make_kernel(trial, program, "copy", buffers);
    json_t *copies = json_array();
    for (size_t bytes = LEAST_BUFFER; bytes <= most; bytes *= 2)
        json_array_append_new(copies, time_copy(trial, queue, copy, bytes));
    return copies;
}

/* Returns whether the code rests on files that its hash does not cover. Those that the trace holds
 * have been pasted in, between #line directives. */
static bool make_verbose(struct build_spec *spec)
{
    if (spec->origin != BUILD_SPEC_LINK && spec->step != BUILD_SPEC_AS_IT_IS)
        spec->options = g_strconcat(spec->options, " " REGISTERS_OPTION, NULL);
    bool includes_files = spec->origin == BUILD_SPEC_SOURCE &&
                          g_regex_match_simple("#\\s*(include|line)", spec->code, G_REGEX_RAW, 0);
    for (size_t i = 0; i < spec->part_count; i++)
        includes_files |= make_verbose(spec->parts[i]);
    return includes_files;
}

char *trial_verbose_log(const struct trial *trial, const struct ocltrace *trace,
                        const struct limits_row *row, bool *includes_files)
{
    const struct catalog *catalog = row->device->catalog;
    const struct build *recorded = row->kernel->build;
    struct spec_answer answer = specs_make(&(struct spec_request){
        trace, ocltrace_facts_open(catalog->process), catalog, row->device,
        recorded && recorded->program ? recorded->program->id : 0, recorded, .pool = pool_new()});
    if (answer.problem)
        isolated_fail("%s", answer.problem);
    *includes_files = make_verbose((struct build_spec *)answer.code.spec);

    /* A relative #include or -I means the program's own directory, if this machine has it. */
    bool is_at_home = chdir(answer.code.directory) == 0;
    cl_program program = build(trial, answer.code.spec,
                               is_at_home ? "its program" : "its program away from its directory");
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, trial->target->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    CL(clGetProgramBuildInfo)
    (program, trial->target->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}
