#include "cmd/measure/trial.h"

#include "replay/isolated.h"
#include "replay/specs.h"

#include <unistd.h>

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

cl_program trial_build(const struct trial *trial, const struct build_spec *spec, const char *what)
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
    cl_program program =
        trial_build(trial, answer.code.spec,
                    is_at_home ? "its program" : "its program away from its directory");
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, trial->target->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    CL(clGetProgramBuildInfo)
    (program, trial->target->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}
