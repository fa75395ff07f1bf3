/* Notes which binaries came from which build, so that `extract` can tie a cached binary to its
 * source. Those that the program asks for get a key; OCLTRACE_KEEP_BINARIES stores them all. */
#include "observe/binaries.h"

#include "record/blob.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "state/programs.h"
#include "state/query.h"

#include <stdlib.h>

static size_t *fetch_sizes(struct loader *loader, cl_program program, size_t *count)
{
    size_t *sizes =
        query_copy(ABOUT(loader, clGetProgramInfo, program), CL_PROGRAM_BINARY_SIZES, count);
    *count /= sizeof *sizes;
    return sizes;
}

struct binaries binaries_fetch(struct loader *loader, cl_program program)
{
    struct binaries all;
    all.sizes = fetch_sizes(loader, program, &all.count);
    all.bytes = calloc(all.count + 1, sizeof *all.bytes);
    bool whole = all.bytes;
    for (size_t i = 0; whole && i < all.count; i++)
        whole = (all.bytes[i] = malloc(all.sizes[i] + 1));
    if (!whole || query_into(ABOUT(loader, clGetProgramInfo, program), CL_PROGRAM_BINARIES,
                             all.count * sizeof *all.bytes, all.bytes, NULL) != CL_SUCCESS)
        binaries_free(&all);
    return all;
}

void binaries_free(struct binaries *binaries)
{
    for (size_t i = 0; binaries->bytes && i < binaries->count; i++)
        free(binaries->bytes[i]);
    free(binaries->bytes);
    free(binaries->sizes);
    *binaries = (struct binaries){0};
}

static void note_binaries(cl_program program, struct binaries all)
{
    struct note note = note_new("binaries");
    note_number(&note, "build", programs_find(program).build);
    for (size_t i = 0; i < all.count; i++)
        if (all.bytes[i] && all.sizes[i])
            note_number(&note, "key",
                        (config.settings.keep_binaries ? blob_store : hash_bytes)(all.bytes[i],
                                                                                  all.sizes[i]));
    facts_add(&note);
}

static void note_answer(const struct call *call)
{
    cl_program program = POINTER(call, clGetProgramInfo, program);
    struct binaries all = {.bytes = call_role_pointer(call, ROLE_ANSWER)};
    if (call_role(call, ROLE_QUERY) != CL_PROGRAM_BINARIES || !all.bytes)
        return;
    all.sizes = fetch_sizes(call_loader(call), program, &all.count);
    if (all.count * sizeof *all.bytes <= ARG(call, clGetProgramInfo, param_value_size))
        note_binaries(program, all);
    free(all.sizes);
}

/* Once a kernel exists, the build is over, whether or not it was asynchronous. */
static void keep_once(const struct call *call)
{
    cl_program program = POINTER(call, clCreateKernel, program);
    struct program known = programs_find(program);
    if (known.kept_build == known.build)
        return;
    known.kept_build = known.build;
    programs_set(program, known);
    struct binaries all = binaries_fetch(call_loader(call), program);
    note_binaries(program, all);
    binaries_free(&all);
}

static bool wants(enum call_id id)
{
    return id == CALL_clGetProgramInfo ||
           (config.settings.keep_binaries &&
            (id == CALL_clCreateKernel || id == CALL_clCreateKernelsInProgram));
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (call->status != CL_SUCCESS)
        return;
    if (call->id == CALL_clGetProgramInfo)
        note_answer(call);
    else
        keep_once(call);
}

HOOK(binaries, .stage = STAGE_DRIVER, .is_slow = true, .wants = wants,
     .queries = (const cl_uint[]){CL_PROGRAM_BINARIES, 0}, .around = around);
