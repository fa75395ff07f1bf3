#include "common/programs/build_spec.h"

#include <stdlib.h>

#define TARGET(name) ((name##_call *)target->functions[CALL_##name])

static cl_program create(const struct build_spec *build_spec,
                         const struct build_spec_target *target, cl_int *status)
{
    const char *text = build_spec->code;
    const unsigned char *bytes = (const unsigned char *)build_spec->code;
    if (build_spec->origin == BUILD_SPEC_SOURCE)
        return TARGET(clCreateProgramWithSource)(target->context, 1, &text, &build_spec->size,
                                                 status);
    if (build_spec->origin == BUILD_SPEC_BINARY)
        return TARGET(clCreateProgramWithBinary)(target->context, 1, &target->device,
                                                 &build_spec->size, &bytes, NULL, status);
    *status = CL_INVALID_OPERATION;
    return TARGET(clCreateProgramWithIL)
               ? TARGET(clCreateProgramWithIL)(target->context, bytes, build_spec->size, status)
               : NULL;
}

static cl_int specialise(const struct build_spec *build_spec,
                         const struct build_spec_target *target, cl_program program)
{
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < build_spec->constant_count && status == CL_SUCCESS; i++) {
        const struct build_spec_constant *constant = &build_spec->constants[i];
        status = TARGET(clSetProgramSpecializationConstant)
                     ? TARGET(clSetProgramSpecializationConstant)(program, constant->id,
                                                                  constant->size, &constant->value)
                     : CL_INVALID_OPERATION;
    }
    return status;
}

static cl_program combine(const struct build_spec *build_spec,
                          const struct build_spec_target *target, const cl_program *parts,
                          cl_int *status)
{
    cl_uint count = (cl_uint)build_spec->part_count;
    if (build_spec->origin == BUILD_SPEC_LINK)
        return TARGET(clLinkProgram)(target->context, 1, &target->device, build_spec->options,
                                     count, parts, NULL, NULL, status);
    cl_program program = create(build_spec, target, status);
    if (program && (*status = specialise(build_spec, target, program)) != CL_SUCCESS)
        return program;
    if (program && build_spec->step == BUILD_SPEC_BUILT)
        *status =
            TARGET(clBuildProgram)(program, 1, &target->device, build_spec->options, NULL, NULL);
    else if (program && build_spec->step == BUILD_SPEC_COMPILED)
        *status = TARGET(clCompileProgram)(
            program, 1, &target->device, build_spec->options, count, count ? parts : NULL,
            count ? (const char **)build_spec->header_names : NULL, NULL, NULL);
    return program;
}

cl_program build_spec_build(const struct build_spec *build_spec,
                            const struct build_spec_target *target, cl_int *status)
{
    cl_program *parts = calloc(build_spec->part_count + 1, sizeof *parts);
    *status = parts ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    size_t made = 0;
    for (; *status == CL_SUCCESS && made < build_spec->part_count; made++)
        parts[made] = build_spec_build(build_spec->parts[made], target, status);

    cl_program program = NULL;
    if (*status == CL_SUCCESS)
        program = combine(build_spec, target, parts, status);
    else if (made)
        program = parts[--made];
    while (made)
        TARGET(clReleaseProgram)(parts[--made]);
    free(parts);
    return program;
}
