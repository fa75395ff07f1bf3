/* Making programs and asking about them. A binary is the program's text, or its PTX. */
#include "handles.h"

#include <stdio.h>

cl_program program_new(cl_context context, enum origin origin, const void *text, size_t size)
{
    cl_program program = object_new(PROGRAM, sizeof *program, context);
    program->origin = origin;
    program->text = object_copy(program, text, size);
    program->size = size;
    for (size_t i = 0; i < COUNT(program->builds); i++)
        program->builds[i].status = CL_BUILD_NONE;
    return program;
}

void program_append(cl_program program, const char *text, size_t size)
{
    char *joined = object_allocate(program, program->size + size + 1);
    memcpy(mempcpy(joined, program->text, program->size), text, size);
    program->text = joined;
    program->size += size;
}

const char *program_kernel(cl_program program, size_t index, size_t *length)
{
    const char *introduction =
        program->origin == FROM_BINARY && program->ptx ? ".entry " : "kernel void ";
    const char *at = program->text;
    const char *end = at + program->size;
    for (size_t i = 0; i <= index; i++) {
        at = memmem(at, (size_t)(end - at), introduction, strlen(introduction));
        if (!at)
            return NULL;
        at += strlen(introduction);
    }
    *length = strcspn(at, "( \t\n");
    return at;
}

CORE(100, cl_program, clCreateProgramWithSource, cl_context context, cl_uint count,
     const char **strings, const size_t *lengths, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    REQUIRE_CREATE(count && strings, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        REQUIRE_CREATE(strings[i], CL_INVALID_VALUE);
    cl_program program = program_new(context, FROM_SOURCE, "", 0);
    for (cl_uint i = 0; i < count; i++)
        program_append(program, strings[i],
                       lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    return CREATED(program);
}

#define CREATE_WITH_IL(how, where, call)                                                          \
    how(where, cl_program, call, cl_context context, const void *il, size_t size, cl_int *status) \
    {                                                                                             \
        ENTER_CREATE(context, CONTEXT);                                                           \
        REQUIRE_CREATE(il != NULL && size > 0, CL_INVALID_VALUE);                                 \
        return CREATED(program_new(context, FROM_IL, il, size));                                  \
    }

CREATE_WITH_IL(CORE, 210, clCreateProgramWithIL)
CREATE_WITH_IL(EXTENSION, cl_khr_il_program, clCreateProgramWithILKHR)

CORE(100, cl_program, clCreateProgramWithBinary, cl_context context, cl_uint count,
     const cl_device_id *devices, const size_t *sizes, const unsigned char **binaries,
     cl_int *binary_statuses, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    REQUIRE_CREATE(count && devices && sizes && binaries && binaries[0], CL_INVALID_VALUE);
    if (binary_statuses)
        memset(binary_statuses, 0, count * sizeof *binary_statuses);
    return CREATED(program_new(context, FROM_BINARY, binaries[0], sizes[0]));
}

CORE(120, cl_program, clCreateProgramWithBuiltInKernels, cl_context context, cl_uint count,
     const cl_device_id *devices, const char *names, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    REQUIRE_CREATE(count && devices && names, CL_INVALID_VALUE);
    cl_program program = program_new(context, FROM_BINARY, "", 0);
    while (*names) {
        char line[256];
        int length = (int)strcspn(names, ";");
        snprintf(line, sizeof line, "kernel void %.*s();", length, names);
        program_append(program, line, strlen(line));
        names += length + (names[length] == ';');
    }
    program->builds[0].status = CL_BUILD_SUCCESS;
    program->binary_type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return CREATED(program);
}

REFERENCE_CALLS(CORE, 100, clRetainProgram, clReleaseProgram, PROGRAM)

CORE(220, cl_int, clSetProgramReleaseCallback, cl_program program, any_function callback,
     void *data)
{
    ENTER(program, PROGRAM);
    return object_on_destroy(program, callback, data);
}

static cl_int answer_binaries(cl_program program, bool sizes_only, struct query query)
{
    size_t sizes[MAX_DEVICES] = {0};
    cl_uint count = object_context(program)->device_count;
    const char *binary = program->ptx ? program->ptx : program->text;
    size_t size = program->ptx ? strlen(binary) + 1 : program->size;
    for (cl_uint i = 0; i < count; i++)
        sizes[i] = program->builds[i].status == CL_BUILD_SUCCESS ? size : 0;
    if (sizes_only)
        return answer_bytes(query, sizes, count * sizeof *sizes);
    unsigned char **binaries = query.value;
    REQUIRE(!binaries || query.capacity >= count * sizeof *binaries, CL_INVALID_VALUE);
    for (cl_uint i = 0; binaries && i < count; i++)
        if (binaries[i])
            memcpy(binaries[i], binary, sizes[i]);
    return answer_bytes((struct query){.size = query.size}, NULL, count * sizeof *binaries);
}

static cl_int answer_kernels(cl_program program, bool count_only, QUERY_PARAMETERS)
{
    REQUIRE(program_is_built(program), CL_INVALID_PROGRAM_EXECUTABLE);
    char *names = object_allocate(program, program->size + 1);
    char *end = names;
    size_t count = 0;
    size_t length;
    for (const char *name; (name = program_kernel(program, count, &length)); count++)
        end = mempcpy(stpcpy(end, count ? ";" : ""), name, length);
    return count_only ? ANSWER(size_t, count) : answer_text(QUERY, names);
}

CORE(100, cl_int, clGetProgramInfo, cl_program program, cl_program_info name, QUERY_PARAMETERS)
{
    ENTER(program, PROGRAM);
    cl_context context = object_context(program);
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return ANSWER(cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return ANSWER(cl_context, context);
    case CL_PROGRAM_NUM_DEVICES:
        return ANSWER(cl_uint, context->device_count);
    case CL_PROGRAM_DEVICES:
        return answer_bytes(QUERY, context->devices, context->device_count * sizeof(cl_device_id));
    case CL_PROGRAM_SOURCE:
        return answer_text(QUERY, program->origin == FROM_SOURCE ? program->text : "");
    case CL_PROGRAM_IL:
        return answer_bytes(QUERY, program->text, program->origin == FROM_IL ? program->size : 0);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_binaries(program, name == CL_PROGRAM_BINARY_SIZES, QUERY);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        return answer_kernels(program, name == CL_PROGRAM_NUM_KERNELS, capacity, value, size);
    default:
        return CL_INVALID_VALUE;
    }
}
