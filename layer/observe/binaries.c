/* Notes which binaries came from which build, so that `extract` can tie a cached binary to its
 * source. Those that the program asks for get a key; OCLTRACE_KEEP_BINARIES stores them all. */
#include "observe/binaries.h"

#include "os/locks.h"
#include "record/blob.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"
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

size_t binaries_stable_length(const char *source, size_t size)
{
    static const char salt[] = "\n\n__constant int pyopencl_defeat_cache_";
    enum { TAIL_BYTES = 96 };
    size_t tail = size < TAIL_BYTES ? size : TAIL_BYTES;
    const char *found = memmem(source + size - tail, tail, salt, strlen(salt));
    return found ? (size_t)(found - source) : size;
}

static void note_stable_key(const struct call *call)
{
    const char *const *strings = POINTER(call, clCreateProgramWithSource, strings);
    const size_t *lengths = POINTER(call, clCreateProgramWithSource, lengths);
    if (ARG(call, clCreateProgramWithSource, count) != 1 || !strings[0])
        return;
    size_t size = lengths && lengths[0] ? lengths[0] : strlen(strings[0]);
    size_t stable = binaries_stable_length(strings[0], size);
    if (stable == size)
        return;
    struct note note = note_new("source-key");
    note_number(&note, "id", programs_find(call_as_pointer(call->result)).id);
    note_number(&note, "key", hash_bytes(strings[0], stable));
    note_number(&note, "length", stable);
    facts_add(&note);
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
    static struct table kept;
    cl_program program = POINTER(call, clCreateKernel, program);
    uint32_t build = programs_find(program).build;
    lock_take(LOCK_OBJECTS);
    bool is_new = !table_find(&kept, build) && table_put(&kept, build, &kept);
    lock_drop(LOCK_OBJECTS);
    if (!is_new)
        return;
    struct binaries all = binaries_fetch(call_loader(call), program);
    note_binaries(program, all);
    binaries_free(&all);
}

static bool wants(enum call_id id)
{
    return id == CALL_clGetProgramInfo || id == CALL_clCreateProgramWithSource ||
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
    else if (call->id == CALL_clCreateProgramWithSource)
        note_stable_key(call);
    else
        keep_once(call);
}

HOOK(HOOK_BINARIES, .wants = wants, .around = around);
