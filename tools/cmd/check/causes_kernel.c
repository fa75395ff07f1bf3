/* Making a kernel, and setting its arguments. */
#include "cmd/check/causes.h"
#include "common/api/opencl.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum { MOST_NAMES = 64 };

static const struct program *program_of(const struct failure *failure)
{
    const struct object *object = failure_object(failure, "program");
    return object && object->type == OBJECT_PROGRAM
               ? catalog_program(failure->walk->catalog, object->id)
               : NULL;
}

static const char *bad_name(const struct failure *failure)
{
    const struct ocltrace_value *name = failure_value(failure, "name");
    const GArray *tokens =
        sources_tokens(failure->sources, failure->walk->process, program_of(failure));
    if (!tokens || !name->bytes)
        return NULL;
    const struct token wanted = {(const char *)name->bytes, .length = (unsigned)name->count};
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct token *at = &g_array_index(tokens, struct token, TOKENS_PADDING); at->length;
         at++) {
        if (!tokens_is(at - 1, "void") || !tokens_is(at + 1, "("))
            continue;
        bool is_kernel = tokens_is(at - 2, "kernel __kernel");
        if (tokens_equal(at, &wanted) && is_kernel && at->branch)
            return "The source has that kernel inside an #if, which this build must have left out.";
        if (tokens_equal(at, &wanted))
            return !is_kernel && (!at[-2].length || tokens_is(at - 2, "} ;"))
                       ? "The source has that function, but without the `kernel` keyword."
                       : NULL;
        if (is_kernel && names->len < MOST_NAMES)
            words_addf(names, "%.*s", (int)at->length, at->text);
    }
    return names->len ? words_intern("The program has no kernel of that name. Its source names %s.",
                                     words_join(names))
                      : NULL;
}

static const char *unbuilt(const struct failure *failure)
{
    const struct program *program = failure->has_history ? program_of(failure) : NULL;
    const struct build *latest = NULL;
    if (!program)
        return NULL;
    EACH_PTR(const struct build, build, failure->walk->catalog->builds)
        if (build->program == program && build->start_ns < failure->call->start_ns)
            latest = build;
    if (!latest)
        return g_str_equal(program->origin, "link")
                   ? NULL
                   : "The program has not been built. Even one from a binary needs clBuildProgram.";
    if (latest->status == BUILD_ERROR)
        return "The program's build had failed.";
    return g_str_equal(latest->step, "compile") ? "The program was compiled, but not linked."
                                                : NULL;
}

static const char *bad_argument(const struct failure *failure)
{
    const struct parameters *all = failure_parameters(failure);
    uint64_t index = failure_number(failure, "index"), size = failure_number(failure, "size");
    int32_t status = failure->call->status;
    if (!all)
        return NULL;
    if (index >= all->count)
        return status == CL_INVALID_ARG_INDEX
                   ? words_intern("The kernel has %s, and they count from 0.",
                                  words_count(all->count, "parameter"))
                   : NULL;
    const struct parameter *parameter = &all->at[index];
    const char *it = words_intern("Parameter %" PRIu64 " is `%s`", index, parameter->declaration);
    bool is_null = failure_value(failure, "value")->pointee == OCLTRACE_NULL;
    uint64_t needed =
        parameter->is_pointer ? failure->walk->process->pointer_bytes : parameter->size;
    if (!failure_has(failure, "value") || status == CL_INVALID_ARG_INDEX)
        return NULL;
    if (parameter->is_local)
        return !is_null || !size ? words_intern("%s, which takes NULL and a size above 0.", it)
                                 : NULL;
    if (status == CL_INVALID_ARG_SIZE && needed && size != needed)
        return words_intern("%s, which takes %s, not %" PRIu64 ".", it, words_count(needed, "byte"),
                            size);
    if (is_null && !parameter->is_pointer)
        return words_intern("%s, which takes the address of a value, not NULL.", it);
    return NULL;
}

const char *causes_of_kernel(const struct failure *failure)
{
    switch (failure->call->status) {
    case CL_INVALID_KERNEL_NAME:
        return bad_name(failure);
    case CL_INVALID_PROGRAM_EXECUTABLE:
        return unbuilt(failure);
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_ARG_VALUE:
        return bad_argument(failure);
    default:
        return NULL;
    }
}
