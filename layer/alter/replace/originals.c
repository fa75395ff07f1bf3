#include "alter/replace/originals.h"

#include "os/locks.h"
#include "os/message.h"
#include "os/readable.h"
#include "record/hash.h"
#include "record/table.h"
#include "state/programs.h"
#include "state/query.h"

#include <stdlib.h>

static struct table originals;
static struct original unknown;

struct original *replace_originals_find(cl_program program)
{
    struct original *original = table_find(&originals, (uintptr_t)program);
    return original == &unknown ? NULL : original;
}

void replace_originals_set(cl_program program, struct original *original)
{
    lock_take(LOCK_OBJECTS);
    table_put(&originals, (uintptr_t)program, original ? original : &unknown);
    lock_drop(LOCK_OBJECTS);
}

static struct original *new_original(void)
{
    static struct original *_Atomic kept;
    struct original *original = calloc(1, sizeof *original);
    if (original)
        original->next = atomic_exchange(&kept, original);
    return original;
}

static struct build_spec copy_code(enum build_spec_origin origin, const void *code, size_t size)
{
    struct build_spec build_spec = {.origin = origin, .code = calloc(1, size + 1), .size = size};
    if (build_spec.code)
        build_spec.key = hash_bytes(memcpy(build_spec.code, code, size), size);
    return build_spec;
}

static struct build_spec read_creation(const struct call *call)
{
    struct build_spec build_spec = {.origin = BUILD_SPEC_SOURCE};
    switch (call->id) {
    case CALL_clCreateProgramWithSource:
        build_spec.code = programs_join_source((cl_uint)ARG(call, clCreateProgramWithSource, count),
                                               POINTER(call, clCreateProgramWithSource, strings),
                                               POINTER(call, clCreateProgramWithSource, lengths),
                                               &build_spec.size);
        if (build_spec.code)
            build_spec.key = hash_bytes(build_spec.code,
                                        programs_stable_length(build_spec.code, build_spec.size));
        return build_spec;
    case CALL_clCreateProgramWithBinary:
        return copy_code(BUILD_SPEC_BINARY,
                         *(void **)POINTER(call, clCreateProgramWithBinary, binaries),
                         *(size_t *)POINTER(call, clCreateProgramWithBinary, lengths));
    case CALL_clCreateProgramWithBuiltInKernels:
        return build_spec;
    default:
        return copy_code(BUILD_SPEC_IL, POINTER(call, clCreateProgramWithIL, il),
                         (size_t)ARG(call, clCreateProgramWithIL, length));
    }
}

struct original *replace_originals_of_creation(const struct call *call)
{
    struct build_spec build_spec = read_creation(call);
    struct original *original = build_spec.code ? new_original() : NULL;
    if (original)
        original->build_spec = build_spec;
    else
        free(build_spec.code);
    return original;
}

/* The driver has not yet checked the arguments. */
static void add_parts(struct original *whole, const cl_program *programs, const char *const *names,
                      uint64_t count)
{
    struct build_spec *build_spec = &whole->build_spec;
    size_t bytes = (size_t)count * sizeof(void *);
    if (!readable_count(programs, count) || (names && !readable_count(names, count)))
        return;
    build_spec->parts = calloc(1, bytes);
    build_spec->header_names = calloc(1, bytes);
    for (size_t i = 0; build_spec->parts && build_spec->header_names && i < count; i++) {
        struct original *part = replace_originals_find(programs[i]);
        if (!part)
            continue;
        if (names && readable_text(names[i]))
            build_spec->header_names[build_spec->part_count] = strdup(names[i]);
        build_spec->parts[build_spec->part_count++] = &part->build_spec;
        whole->is_altered |= part->is_altered;
        if (!names && count == 1)
            whole->match = (struct replace_match){part->match.source, part->build_spec.options};
    }
}

struct original *replace_originals_of_build(const struct call *call)
{
    static const struct original link = {.build_spec = {.origin = BUILD_SPEC_LINK}};
    const struct original *before =
        call->id == CALL_clLinkProgram
            ? &link
            : replace_originals_find(POINTER(call, clBuildProgram, program));
    struct original *built = before ? new_original() : NULL;
    if (!built)
        return NULL;
    const char *options = POINTER(call, clBuildProgram, options);
    built->match = before->match;
    built->is_altered = before->match.source;
    built->build_spec = before->build_spec;
    built->build_spec.part_count = 0;
    built->build_spec.options = strdup(readable_text(options) ? options : "");
    built->build_spec.step =
        call->id == CALL_clCompileProgram ? BUILD_SPEC_COMPILED : BUILD_SPEC_BUILT;
    if (call->id == CALL_clLinkProgram)
        add_parts(built, POINTER(call, clLinkProgram, inputs), NULL,
                  ARG(call, clLinkProgram, num_inputs));
    else if (call->id == CALL_clCompileProgram)
        add_parts(built, POINTER(call, clCompileProgram, headers),
                  POINTER(call, clCompileProgram, header_names),
                  ARG(call, clCompileProgram, num_headers));
    return built;
}

/* Moves the one binary of a program that was built for one device to its place in `all`. */
static void take_binary(struct binaries *all, size_t index, struct binaries built)
{
    for (size_t i = 0; i < built.count; i++) {
        if (built.sizes[i] && !all->sizes[index]) {
            all->sizes[index] = built.sizes[i];
            all->bytes[index] = built.bytes[i];
            built.bytes[i] = NULL;
        }
    }
    binaries_free(&built);
}

/* A program caches whatever it is given, and an empty binary would break its next run. */
static void take_altered(struct binaries *all, size_t index, struct binaries altered)
{
    if (index < altered.count && altered.sizes[index]) {
        message_say("the program asks for a binary, and its original source does not build. It "
                    "gets the altered one: clear its cache to undo or change the alteration.");
        all->sizes[index] = altered.sizes[index];
        all->bytes[index] = altered.bytes[index];
        altered.bytes[index] = NULL;
    }
    binaries_free(&altered);
}

static void build_binaries(struct binaries *all, const struct original *original,
                           struct loader *loader, cl_program altered)
{
    void *functions[CALL_CORE_COUNT];
    for (size_t id = 0; id < CALL_CORE_COUNT; id++)
        functions[id] = loader->core[id].real;
    struct query query = ABOUT(loader, clGetProgramInfo, altered);
    struct build_spec_target target = {functions, query_handle(query, CL_PROGRAM_CONTEXT), NULL};
    size_t size;
    cl_device_id *devices = query_copy(query, CL_PROGRAM_DEVICES, &size);
    all->sizes = calloc(1, size + 1);
    all->bytes = calloc(1, size + 1);
    all->count = all->sizes && all->bytes ? size / sizeof *devices : 0;
    for (size_t i = 0; i < all->count; i++) {
        cl_int status;
        target.device = devices[i];
        cl_program program = build_spec_build(&original->build_spec, &target, &status);
        if (status == CL_SUCCESS)
            take_binary(all, i, binaries_fetch(loader, program));
        else
            take_altered(all, i, binaries_fetch(loader, altered));
        if (program)
            DRIVER(loader, clReleaseProgram)(program);
    }
    free(devices);
}

/* The program may load these binaries again at once, and must then get the edited source. */
static void remember_binaries(const struct binaries *all, const struct original *original)
{
    struct replace_match match = original->match;
    match.options = match.options ? match.options : original->build_spec.options;
    for (size_t i = 0; match.source && i < all->count; i++)
        if (all->sizes[i])
            replace_sources_add(hash_bytes(all->bytes[i], all->sizes[i]), match);
}

static const struct binaries *obtain_binaries(const struct call *call, struct original *original)
{
    struct binaries *known = original->binaries, *all = known ? NULL : calloc(1, sizeof *all);
    if (!all)
        return known;
    build_binaries(all, original, call_loader(call), POINTER(call, clGetProgramInfo, program));
    if (atomic_compare_exchange_strong(&original->binaries, &known, all)) {
        remember_binaries(all, original);
        return all;
    }
    binaries_free(all);
    free(all);
    return known;
}

void replace_originals_answer(struct call *call, struct original *original)
{
    const struct binaries *all = obtain_binaries(call, original);
    unsigned char **targets = call_role_pointer(call, ROLE_ANSWER);
    size_t size = all ? all->count * sizeof *targets : 0;
    if (!all) {
        call_set_status(call, CL_OUT_OF_HOST_MEMORY);
    } else if (call_role(call, ROLE_QUERY) == CL_PROGRAM_BINARY_SIZES || !targets ||
               ARG(call, clGetProgramInfo, param_value_size) < size) {
        call_fill(call, all->sizes, size);
    } else {
        for (size_t i = 0; i < all->count; i++)
            if (targets[i] && all->sizes[i])
                memcpy(targets[i], all->bytes[i], all->sizes[i]);
        /* The answer itself is the program's list of pointers, which stays as it is. */
        ARG(call, clGetProgramInfo, param_value) = 0;
        call_fill(call, NULL, size);
        ARG(call, clGetProgramInfo, param_value) = (uintptr_t)targets;
    }
}
