#include "replay/building.h"

#include "output/json.h"
#include "replay/isolated.h"
#include "replay/specs.h"

#include <fcntl.h>
#include <unistd.h>

static struct build_spec *with_argument_info(struct pool *pool, const struct build_spec *spec)
{
    struct build_spec *copy = POOL_COPY(pool, spec);
    if (spec->origin != BUILD_SPEC_LINK && spec->step != BUILD_SPEC_AS_IT_IS)
        copy->options =
            pool_keep(pool, g_strconcat(spec->options, " -cl-kernel-arg-info", NULL), g_free);
    copy->parts = pool_keep(pool, g_new(struct build_spec *, spec->part_count), g_free);
    for (size_t i = 0; i < spec->part_count; i++)
        copy->parts[i] = with_argument_info(pool, spec->parts[i]);
    return copy;
}

static void keep_log(const struct target *target, cl_program program)
{
    size_t size = 0;
    clGetProgramBuildInfo_call *ask = TARGET_CL(target, clGetProgramBuildInfo);
    ask(program, target->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *log = g_malloc0(size + 1);
    ask(program, target->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    output_json_set_text(isolated_result(), "log", log);
}

/* A driver may refuse any option for a binary. */
static cl_program build(struct player *player, const struct step *step,
                        const struct build_spec *spec, cl_int *status)
{
    const struct target *target = player_target(player, step->context);
    struct build_spec_target where = player_build_target(player, step->context);
    if (!player->options.wants_argument_info || !target->knows_arguments)
        return build_spec_build(spec, &where, status);
    g_autoptr(pool_owner) pool = pool_new();
    cl_program program = build_spec_build(with_argument_info(pool, spec), &where, status);
    if (*status == CL_SUCCESS || !specs_have_binary(spec))
        return program;
    if (program)
        TARGET_CL(target, clReleaseProgram)(program);
    return build_spec_build(spec, &where, status);
}

static const struct build_spec *choose_spec(struct player *player, const struct step *step)
{
    const struct device *device = step->context->device;
    bool has_binary = specs_have_binary(step->code.spec);
    if (!has_binary || target_is_as_recorded(player_target(player, step->context), device)) {
        player->has_loaded_binary |= has_binary;
        return step->code.spec;
    }
    if (!step->code.source_spec)
        player_refuse(player,
                      "the program was loaded as a binary for %s (%s %s), so it replays only on "
                      "that device and driver. Give its source with --source, or clear the "
                      "program's cache and record again.",
                      device->name, device->platform ? device->platform->name : "",
                      device->driver_version);
    return step->code.source_spec;
}

cl_program building_build(struct player *player, const struct step *step)
{
    const struct target *target = player_target(player, step->context);
    const struct build_spec *spec = choose_spec(player, step);
    if (!spec)
        return NULL;
    if (spec->origin == BUILD_SPEC_IL && !TARGET_CL(target, clCreateProgramWithIL)) {
        player_refuse(player, "the program is SPIR-V, which %s does not take", target->name);
        return NULL;
    }
    /* A relative #include or -I means the program's own directory, if this machine has it. */
    int here = open(".", O_PATH | O_CLOEXEC);
    bool is_at_home = chdir(step->code.directory) == 0;
    gint64 began_us = g_get_monotonic_time();
    isolated_at_call(CALL_clBuildProgram);
    cl_int status;
    cl_program program = build(player, step, spec, &status);
    player->build_ns += (uint64_t)(g_get_monotonic_time() - began_us) * 1000;
    if (here >= 0 && fchdir(here) != 0)
        isolated_fail("cannot return to the working directory");
    close(here);
    if (status != CL_SUCCESS && program) {
        keep_log(target, program);
        TARGET_CL(target, clReleaseProgram)(program);
    }
    return player_check(player, status, "build the program%s%s%s", step->made->name ? " of " : "",
                        step->made->name ? step->made->name : "",
                        is_at_home ? "" : " away from its directory")
               ? program
               : NULL;
}
