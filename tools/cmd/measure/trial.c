#include "cmd/measure/trial.h"

#include "cmd/measure/entry.h"
#include "replay/isolated.h"
#include "replay/specs.h"

#include <elf.h>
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

/* Those that the trace holds have been pasted in, between #line directives. */
static bool includes_files(const struct build_spec *spec)
{
    bool includes = spec->origin == BUILD_SPEC_SOURCE &&
                    g_regex_match_simple("#\\s*(include|line)", spec->code, G_REGEX_RAW, 0);
    for (size_t i = 0; i < spec->part_count; i++)
        includes |= includes_files(spec->parts[i]);
    return includes;
}

/* With the program's own options, the driver most often has it in its cache. */
struct trial_code trial_rebuild(const struct trial *trial, const struct ocltrace *trace,
                                const struct limits_row *row)
{
    const struct catalog *catalog = row->device->catalog;
    const struct build *recorded = row->kernel->build;
    struct spec_answer answer = specs_make(&(struct spec_request){
        trace, ocltrace_facts_open(catalog->process), catalog, row->device,
        recorded && recorded->program ? recorded->program->id : 0, recorded, .pool = pool_new()});
    if (answer.problem)
        isolated_fail("%s", answer.problem);

    /* A relative #include or -I means the program's own directory, if this machine has it. */
    bool is_at_home = chdir(answer.code.directory) == 0;
    cl_program program =
        trial_build(trial, answer.code.spec,
                    is_at_home ? "its program" : "its program away from its directory");
    size_t size = 0;
    CL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    char *ptx = g_malloc0(size + 1);
    isolated_check(CL(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof ptx, &ptx, NULL),
                   "get its program's binary");
    if (!*ptx || g_str_has_prefix(ptx, ELFMAG))
        isolated_fail("the driver gives no PTX for its program");
    return (struct trial_code){ptx, answer.code.spec->options ? answer.code.spec->options : "",
                               includes_files(answer.code.spec)};
}

/* The driver says nothing of what it takes from its cache, so the code gets a new variable. */
struct registers trial_registers(const struct trial *trial, struct trial_code code,
                                 const char *kernel)
{
    g_autofree char *alone = entry_alone(code.ptx, kernel);
    g_autofree char *text = g_strdup_printf("%s\n.global .u32 ocltrace_%08x%08x;\n", alone,
                                            g_random_int(), g_random_int());
    g_autofree char *options = g_strconcat(code.options, " " REGISTERS_OPTION, NULL);
    struct build_spec spec = {BUILD_SPEC_BINARY, BUILD_SPEC_BUILT, .code = text,
                              .size = strlen(text) + 1, .options = options};
    cl_program program = trial_build(trial, &spec, kernel);
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, trial->target->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *log = g_malloc0(size + 1);
    CL(clGetProgramBuildInfo)
    (program, trial->target->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    CL(clReleaseProgram)(program);
    return registers_in_log(log, kernel);
}
