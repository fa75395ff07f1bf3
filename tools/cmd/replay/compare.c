
#include "cmd/replay/memory.h"
#include "output/json.h"
#include "values/signature.h"

/* The argument that starts nearest to the memory's start. */
static size_t find_argument(const struct capture *capture, size_t memory)
{
    size_t found = SIZE_MAX;
    for (size_t i = 0; i < capture->arguments->len; i++) {
        const struct argument *argument = capture_argument(capture, i);
        if (argument->kind == ARGUMENT_MEMORY && argument->memory == memory &&
            (found == SIZE_MAX || argument->offset < capture_argument(capture, found)->offset))
            found = i;
    }
    return found;
}

static const struct element_type *declared_type(size_t argument)
{
    const struct signature_argument *declared = signature_at(replay.signature, argument);
    return *declared->declaration
               ? declared->element
               : elements_of_declaration(memory_declaration(argument, CL_KERNEL_ARG_TYPE_NAME));
}

/* --as is for buffers whose declaration says nothing: bytes, structs and unknown typedefs. */
static const struct element_type *find_type(const struct memory *memory, size_t argument)
{
    const char *assumed = replay.run->tolerance.type;
    const struct element_type *type =
        memory->is_image ? elements_of_channel(ocltrace_number(memory->note, "channel_type"))
                         : declared_type(argument);
    if (assumed && !memory->is_image && type->size == 1)
        type = elements_of_declaration(assumed);
    return memory->size % type->size ? elements_of_declaration("") : type;
}

static json_t *compare_memory(size_t index, size_t argument)
{
    const struct memory *memory = capture_memory(replay.capture, index);
    struct comparison self = {find_type(memory, argument), .tolerance = &replay.run->tolerance};
    char *recorded = g_malloc(memory_piece_size(memory, 0));
    char *replayed = g_malloc(memory_piece_size(memory, 0));
    for (size_t at = 0, size; at < memory->size; at += size) {
        size = memory_piece_size(memory, at);
        memory_read_blob(memory->after, at, recorded, size);
        memory_read_piece(index, at, replayed);
        comparison_add(&self, recorded, replayed, at, size);
    }
    g_free(recorded);
    g_free(replayed);
    return JSON_ADD(comparison_to_json(&self), MEMBER("argument", argument),
                    MEMBER("name", memory_declaration(argument, CL_KERNEL_ARG_NAME)),
                    MEMBER("elements", memory->size / self.type->size));
}

/* A launch that changed nothing is matched by any kernel that does nothing. */
static bool had_effect(const struct memory *memory)
{
    enum { BLOCK_BYTES = 64 << 10 };
    static char before[BLOCK_BYTES], after[BLOCK_BYTES];
    for (size_t at = 0; memory->after != memory->before && at < memory->size; at += BLOCK_BYTES) {
        size_t size = MIN(memory->size - at, BLOCK_BYTES);
        memory_read_blob(memory->before, at, before, size);
        memory_read_blob(memory->after, at, after, size);
        if (memcmp(before, after, size) != 0)
            return true;
    }
    return false;
}

bool compare_outputs(void)
{
    json_t *outputs = json_array();
    bool matches = true, has_effect = false;
    for (size_t i = 0; i < replay.capture->memories->len; i++) {
        size_t argument = find_argument(replay.capture, i);
        if (argument == SIZE_MAX)
            continue;
        json_t *output = compare_memory(i, argument);
        matches &= json_integer_value(json_object_get(output, "wrong")) == 0;
        replay.is_output[i] = had_effect(capture_memory(replay.capture, i));
        has_effect |= replay.is_output[i];
        replay.is_output[i] |= json_integer_value(json_object_get(output, "inexact")) != 0;
        json_array_append_new(outputs, output);
    }
    JSON_ADD(replay.result, MEMBER("matches", matches), MEMBER("has_effect", has_effect),
             MEMBER("outputs", outputs));
    return matches;
}
