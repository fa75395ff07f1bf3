/* All that it takes to build a program again: its code, its options, and the programs that went
 * into it. */
#ifndef COMMON_PROGRAMS_BUILD_SPEC_H
#define COMMON_PROGRAMS_BUILD_SPEC_H

#include "common/api/api.h"
#include "common/api/opencl.h"

enum recipe_origin { RECIPE_SOURCE, RECIPE_IL, RECIPE_BINARY, RECIPE_LINK };
enum recipe_step { RECIPE_AS_IT_IS, RECIPE_COMPILED, RECIPE_BUILT };

struct recipe {
    enum recipe_origin origin;
    enum recipe_step step;
    uint64_t key; /* see edits.h */
    char *code;   /* with a NUL after it */
    size_t size;
    char *options;
    size_t part_count; /* the headers of a compile, or the inputs of a link */
    struct recipe **parts;
    char **header_names;
};

struct recipe_target {
    void *const *functions; /* by enum call_id */
    cl_context context;
    cl_device_id device;
};

/* After a failure, returns the program that has the log, or NULL. The caller releases either. */
cl_program recipe_build(const struct recipe *recipe, const struct recipe_target *target,
                        cl_int *status);

#endif
