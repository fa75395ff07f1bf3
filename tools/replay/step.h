/* One thing for a replay to do, with all that the trace left open decided. A step needs no driver,
 * so the same ones can be run or be written out as C. */
#pragma once

#include "common/programs/build_spec.h"
#include "replay/content.h"
#include "replay/resource.h"

enum step_kind {
    STEP_CALL,     /* the function `id`, with `operands` */
    STEP_BUILD,    /* the program `made`, from `code` */
    STEP_ALLOCATE, /* host memory: `made`, of its own size */
    STEP_FREE,     /* host memory: `ended`. For a mapping there is nothing to do. */
    STEP_STORE,    /* `content` goes to `place` */
    STEP_CHECK,    /* `place` held `content` in the recording */
};

enum operand_kind {
    OPERAND_NUMBER,     /* 0 also stands for NULL */
    OPERAND_BYTES,      /* points to `size` of them: an array as the host lays it out, or text */
    OPERAND_HANDLE,     /* of `resource`; for an address, plus `number` */
    OPERAND_HANDLE_AT,  /* points to that handle */
    OPERAND_HANDLES,    /* points to those of `size` `resources` */
    OPERAND_DEVICE,     /* the device of the step's context */
    OPERAND_DEVICE_AT,  /* points to it */
    OPERAND_IMAGE_DESC, /* `bytes` is a cl_image_desc, whose memory is `resource` or none */
    OPERAND_EVENT,      /* receives the handle of the step's `event` */
    OPERAND_STATUS,     /* receives the call's status */
    OPERAND_PITCH,      /* receives the row (`number` 0) or slice pitch of the mapping `made` */
};

struct operand {
    enum operand_kind kind;
    uint64_t number;
    struct resource *resource;
    union {
        const void *bytes;
        struct resource *const *resources;
    };
    size_t size;
};

/* Bytes that held an address in shared memory, which lies elsewhere in a replay. */
struct relocation {
    size_t at;
    struct resource *allocation;
    size_t offset;
};

/* A range of memory, from the start of `memory` and not of its storage. */
struct memory_span {
    struct resource *memory; /* NULL for none */
    size_t offset, size;
    bool is_exact; /* otherwise only some of it is meant */
};

enum launch_argument_kind {
    LAUNCH_VALUE,
    LAUNCH_EMPTY, /* local memory, or a NULL pointer */
    LAUNCH_SAMPLER,
    LAUNCH_MEMORY,
};

struct launch_argument {
    enum launch_argument_kind kind;
    enum call_id setter;
    struct resource *resource; /* the memory or the sampler */
    size_t offset;             /* into shared memory */
    size_t size;               /* of a value, or of local memory */
    void *bytes;
    GArray *relocations; /* in a value; or NULL */
};

struct code_choice {
    const struct build_spec *spec;
    /* If that holds a binary: its source for other drivers, or NULL if the trace has none. */
    const struct build_spec *source_spec;
    const char *directory;   /* where the program ran */
    uint64_t program, build; /* their ids in the trace; the second may be 0 */
};

struct launch {
    struct resource *kernel, *queue;
    const char *name;
    uint64_t number; /* among the launches of that name, from 1 */
    struct code_choice code;
    unsigned dimensions;
    size_t offset[3], global[3], local[3]; /* `local` is zeros if the driver chooses */
    size_t argument_count;
    struct launch_argument **arguments;
    bool may_follow_pointers; /* to shared memory that is not among its arguments */
};

struct step {
    enum step_kind kind;
    struct resource *context; /* NULL for host memory */
    struct resource *made, *event, *ended;

    enum call_id id;
    struct operand *operands; /* one for each of the function's arguments */
    struct launch *launch;    /* if it is one */
    struct memory_span reads, writes;
    struct code_choice code;

    /* Host memory, a mapping or shared memory. Content is packed, whatever a mapping's pitches. */
    struct memory_span place;
    struct content content; /* a creation has it too, though a store has put it in its operand */
    bool is_in_place;       /* a check of memory that the host too may have written, unseen */
    uint64_t read_number;   /* of a check, from 1. The pieces of one read share it. */

    GArray *relocations; /* in the content, or in the last OPERAND_BYTES; or NULL */

    struct belonging *belongings; /* all that it points to */
};

/* The function that moves bytes between that memory and the host. */
static inline enum call_id step_transfer_call(const struct resource *memory, bool writes)
{
    if (resource_is_shared(memory))
        return memory->type == OBJECT_SVM ? CALL_clEnqueueSVMMemcpy : CALL_clEnqueueMemcpyINTEL;
    if (memory->type == OBJECT_IMAGE)
        return writes ? CALL_clEnqueueWriteImage : CALL_clEnqueueReadImage;
    return writes ? CALL_clEnqueueWriteBuffer : CALL_clEnqueueReadBuffer;
}

/* A step lives until the next one, unless it is kept. Its resources end all the same. */
const struct step *step_ref(const struct step *step);
void step_unref(const struct step *step);
