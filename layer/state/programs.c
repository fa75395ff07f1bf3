#include "state/programs.h"

#include "os/locks.h"
#include "record/blob.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"

#include <stdlib.h>

struct entry {
    struct object object;
    struct program program; /* under LOCK_OBJECTS */
};

struct program programs_of(const struct object *entry)
{
    return entry ? ((const struct entry *)entry)->program : (struct program){0};
}

struct program programs_find(cl_program handle)
{
    struct object *entry = objects_find_and_use(OBJECT_PROGRAM, handle);
    lock_take(LOCK_OBJECTS);
    struct program program = programs_of(entry);
    lock_drop(LOCK_OBJECTS);
    objects_drop(entry);
    return program;
}

void programs_add(cl_program handle, struct program program)
{
    struct entry *entry = objects_new(OBJECT_PROGRAM, sizeof *entry, NULL);
    if (entry) {
        entry->program = program;
        objects_add(&entry->object, handle);
    }
}

void programs_set(cl_program handle, struct program program)
{
    struct entry *entry = objects_find_and_use(OBJECT_PROGRAM, handle);
    if (!entry) {
        programs_add(handle, program);
        return;
    }
    lock_take(LOCK_OBJECTS);
    entry->program = program;
    lock_drop(LOCK_OBJECTS);
    objects_drop(entry);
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

size_t programs_stable_length(const char *source, size_t size)
{
    static const char salt[] = "\n\n__constant int pyopencl_defeat_cache_";
    enum { TAIL_BYTES = 96 };
    size_t tail = size < TAIL_BYTES ? size : TAIL_BYTES;
    const char *found = memmem(source + size - tail, tail, salt, strlen(salt));
    return found ? (size_t)(found - source) : size;
}

static uint64_t add_blob(struct note *note, const void *data, size_t size)
{
    uint64_t id = data ? blob_store(data, size) : 0;
    note_number(note, "blob", id);
    return id;
}

static uint64_t add_source(struct note *note, struct note *key, const struct call *call)
{
    size_t size;
    char *text = programs_join_source((cl_uint)ARG(call, clCreateProgramWithSource, count),
                                      POINTER(call, clCreateProgramWithSource, strings),
                                      POINTER(call, clCreateProgramWithSource, lengths), &size);
    note_text(note, "origin", "source");
    uint64_t content = add_blob(note, text, size);
    size_t stable = text ? programs_stable_length(text, size) : size;
    if (stable < size) {
        *key = note_new("source-key");
        note_number(key, "key", hash_bytes(text, stable));
        note_number(key, "length", stable);
    }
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

static uint64_t add_code(struct note *note, struct note *key, const struct call *call)
{
    switch (call->id) {
    case CALL_clCreateProgramWithSource:
        return add_source(note, key, call);
    case CALL_clCreateProgramWithBinary:
        return add_binaries(note, call);
    case CALL_clCreateProgramWithBuiltInKernels:
        note_text(note, "origin", "built-in");
        return hash_text(POINTER(call, clCreateProgramWithBuiltInKernels, kernel_names) ?: "");
    default:
        note_text(note, "origin", "il");
        return add_blob(note, POINTER(call, clCreateProgramWithIL, il),
                        (size_t)ARG(call, clCreateProgramWithIL, length));
    }
}

static bool wants(enum call_id id)
{
    return (api_functions[id].class == CLASS_PROGRAM &&
            api_functions[id].action == ACTION_CREATE) ||
           id == CALL_clSetProgramSpecializationConstant;
}

static void mark_specialised(cl_program handle)
{
    struct program program = programs_find(handle);
    program.is_specialised = true;
    programs_set(handle, program);
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (call->status == CL_SUCCESS && call->id == CALL_clSetProgramSpecializationConstant)
        mark_specialised(POINTER(call, clSetProgramSpecializationConstant, program));
    if (call->status != CL_SUCCESS || !call->result)
        return;
    struct note note = note_new("program"), key = {0};
    struct program program = {.content = add_code(&note, &key, call)};
    program.built = program.content;
    program.id = programs_add_note(&note);
    if (key.bytes) {
        note_number(&key, "id", program.id);
        facts_add(&key);
    }
    programs_add(call_as_pointer(call->result), program);
    call_add_extra(call, EXTRA_PROGRAM, program.id);
}

HOOK(programs, .stage = STAGE_DRIVER, .is_slow = true, .wants = wants, .around = around);
