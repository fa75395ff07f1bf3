#include "common/programs/build_spec.h"

#include <stdlib.h>

#define TARGET(name) ((name##_call *)target->functions[CALL_##name])

static cl_program create(const struct recipe *recipe, const struct recipe_target *target,
                         cl_int *status)
{
    const char *text = recipe->code;
    const unsigned char *bytes = (const unsigned char *)recipe->code;
    if (recipe->origin == RECIPE_SOURCE)
        return TARGET(clCreateProgramWithSource)(target->context, 1, &text, &recipe->size, status);
    if (recipe->origin == RECIPE_BINARY)
        return TARGET(clCreateProgramWithBinary)(target->context, 1, &target->device, &recipe->size,
                                                 &bytes, NULL, status);
    *status = CL_INVALID_OPERATION;
    return TARGET(clCreateProgramWithIL)
               ? TARGET(clCreateProgramWithIL)(target->context, bytes, recipe->size, status)
               : NULL;
}

static cl_program combine(const struct recipe *recipe, const struct recipe_target *target,
                          const cl_program *parts, cl_int *status)
{
    cl_uint count = (cl_uint)recipe->part_count;
    if (recipe->origin == RECIPE_LINK)
        return TARGET(clLinkProgram)(target->context, 1, &target->device, recipe->options, count,
                                     parts, NULL, NULL, status);
    cl_program program = create(recipe, target, status);
    if (program && recipe->step == RECIPE_BUILT)
        *status = TARGET(clBuildProgram)(program, 1, &target->device, recipe->options, NULL, NULL);
    else if (program && recipe->step == RECIPE_COMPILED)
        *status = TARGET(clCompileProgram)(
            program, 1, &target->device, recipe->options, count, count ? parts : NULL,
            count ? (const char **)recipe->header_names : NULL, NULL, NULL);
    return program;
}

cl_program recipe_build(const struct recipe *recipe, const struct recipe_target *target,
                        cl_int *status)
{
    cl_program *parts = calloc(recipe->part_count + 1, sizeof *parts);
    *status = parts ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    size_t made = 0;
    for (; *status == CL_SUCCESS && made < recipe->part_count; made++)
        parts[made] = recipe_build(recipe->parts[made], target, status);

    cl_program program = NULL;
    if (*status == CL_SUCCESS)
        program = combine(recipe, target, parts, status);
    else if (made)
        program = parts[--made];
    while (made)
        TARGET(clReleaseProgram)(parts[--made]);
    free(parts);
    return program;
}
