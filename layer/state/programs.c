#include "state/programs.h"

#include "os/locks.h"
#include "record/blob.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"

#include <stdlib.h>

static struct table programs; /* the values, too, are under LOCK_OBJECTS */

struct program programs_find(cl_program handle)
{
    lock_take(LOCK_OBJECTS);
    const struct program *known = table_find(&programs, (uintptr_t)handle);
    struct program program = known ? *known : (struct program){0};
    lock_drop(LOCK_OBJECTS);
    return program;
}

void programs_set(cl_program handle, struct program program)
{
    lock_take(LOCK_OBJECTS);
    struct program *entry = table_obtain(&programs, (uintptr_t)handle, sizeof *entry);
    if (entry)
        *entry = program;
    lock_drop(LOCK_OBJECTS);
}

uint32_t programs_add_note(struct note *note)
{
    static atomic_uint count;
    uint32_t id = ++count;
    note_number(note, "id", id);
    facts_add(note);
    return id;
}

/* Only a piece without a length has to end in a NUL. */
static size_t piece_length(const char *const *pieces, const size_t *lengths, size_t index)
{
    if (!pieces[index])
        return 0;
    return lengths && lengths[index] ? lengths[index] : strlen(pieces[index]);
}

char *programs_join_source(cl_uint count, const char *const *pieces, const size_t *lengths,
                           size_t *size)
{
    *size = 0;
    for (size_t i = 0; i < count; i++)
        *size += piece_length(pieces, lengths, i);
    char *text = malloc(*size + 1), *at = text;
    for (size_t i = 0; text && i < count; i++)
        if (pieces[i])
            at = mempcpy(at, pieces[i], piece_length(pieces, lengths, i));
    if (text)
        *at = '\0';
    return text;
}

static uint64_t add_blob(struct note *note, const void *data, size_t size)
{
    uint64_t id = data ? blob_store(data, size) : 0;
    note_number(note, "blob", id);
    return id;
}

static uint64_t add_source(struct note *note, const struct call *call)
{
    size_t size;
    char *text = programs_join_source((cl_uint)ARG(call, clCreateProgramWithSource, count),
                                      POINTER(call, clCreateProgramWithSource, strings),
                                      POINTER(call, clCreateProgramWithSource, lengths), &size);
    note_text(note, "origin", "source");
    uint64_t content = add_blob(note, text, size);
    free(text);
    return content;
}

static uint64_t add_binaries(struct note *note, const struct call *call)
{
    const void *const *binaries = POINTER(call, clCreateProgramWithBinary, binaries);
    const size_t *lengths = POINTER(call, clCreateProgramWithBinary, lengths);
    uint64_t content = 0;
    note_text(note, "origin", "binary");
    for (size_t i = 0; i < ARG(call, clCreateProgramWithBinary, num_devices); i++)
        content = hash_add(content, add_blob(note, binaries[i], lengths[i]));
    return content;
}

static uint64_t add_code(struct note *note, const struct call *call)
{
    switch (call->id) {
    case CALL_clCreateProgramWithSource:
        return add_source(note, call);
    case CALL_clCreateProgramWithBinary:
        return add_binaries(note, call);
    case CALL_clCreateProgramWithBuiltInKernels:
        note_text(note, "origin", "built-in");
        return hash_text(POINTER(call, clCreateProgramWithBuiltInKernels, kernel_names));
    default:
        note_text(note, "origin", "il");
        return add_blob(note, POINTER(call, clCreateProgramWithIL, il),
                        (size_t)ARG(call, clCreateProgramWithIL, length));
    }
}

static bool wants(enum call_id id)
{
    return api_functions[id].class == CLASS_PROGRAM && api_functions[id].action == ACTION_CREATE;
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (call->status != CL_SUCCESS || !call->result)
        return;
    struct note note = note_new("program");
    struct program program = {.content = add_code(&note, call)};
    program.built = program.content;
    program.id = programs_add_note(&note);
    programs_set(call_as_pointer(call->result), program);
    call_add_extra(call, EXTRA_PROGRAM, program.id);
}

HOOK(HOOK_PROGRAMS, .wants = wants, .around = around);
