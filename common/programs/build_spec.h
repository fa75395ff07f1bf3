/* All that it takes to build a program again: its code, its options, and the programs that went
 * into it. */
#pragma once

#include "common/api/api.h"

enum build_spec_origin { BUILD_SPEC_SOURCE, BUILD_SPEC_IL, BUILD_SPEC_BINARY, BUILD_SPEC_LINK };
enum build_spec_step { BUILD_SPEC_AS_IT_IS, BUILD_SPEC_COMPILED, BUILD_SPEC_BUILT };

struct build_spec_constant {
    cl_uint id;
    size_t size;
    uint64_t value;
};

struct build_spec {
    enum build_spec_origin origin;
    enum build_spec_step step;
    uint64_t key; /* see edits.h */
    char *code;   /* with a NUL after it */
    size_t size;
    char *options;
    size_t part_count; /* the headers of a compile, or the inputs of a link */
    struct build_spec **parts;
    char **header_names;
    size_t constant_count; /* of specialisation constants, in the order in which they were set */
    const struct build_spec_constant *constants;
    struct build_spec
        *replaced; /* in a replay, the source that a recorded edit stood for, or NULL */
};

struct build_spec_target {
    void *const *functions; /* by enum call_id */
    cl_context context;
    cl_device_id device;
};

/* After a failure, returns the program that has the log, or NULL. The caller releases either. */
cl_program build_spec_build(const struct build_spec *build_spec,
                            const struct build_spec_target *target, cl_int *status);
