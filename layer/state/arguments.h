/* A kernel's arguments, which no driver gives back, and which of their bytes are handles. */
#pragma once

#include "os/locks.h"
#include "state/objects.h"
#include <string.h>

enum argument_kind {
    ARGUMENT_UNSET,
    ARGUMENT_VALUE,
    ARGUMENT_EMPTY, /* a size without a value: local memory, or no buffer */
    ARGUMENT_MEMORY,
    ARGUMENT_SAMPLER,
    ARGUMENT_POINTER,
    ARGUMENT_UNSUPPORTED, /* a queue, an accelerator or a device address */
};

struct argument {
    union {
        uintptr_t word; /* a handle or a pointer */
        uint8_t small[16];
    };
    size_t size;
    enum argument_kind kind;
    bool is_plain;        /* a value in `small`, whose bytes tell all, as long as `lookup` holds */
    struct lookup lookup; /* of a value that has a handle's size */
    uint64_t serial;      /* of the object that a handle named */
    uint8_t *large;       /* a value that does not fit in `small` */
};

/* Threads that share a kernel race, but must not crash in here: `large` is under the lock. The
 * masks have a bit for each argument, and the last stands for all the rest. */
struct arguments {
    size_t count;
    uint64_t stale;     /* left over from an earlier kernel object, and not set on this one yet */
    uint64_t changed;   /* since `mirror` was made the same */
    const void *mirror; /* whoever keeps up with them by that mask */
    struct mutex lock;
    struct argument at[];
};

enum { ARGUMENTS_BITS = 64 };

static inline uint64_t arguments_bit(size_t index)
{
    return (uint64_t)1 << (index < ARGUMENTS_BITS ? index : ARGUMENTS_BITS - 1);
}

/* NULL means no memory. */
struct arguments *arguments_new(size_t count);
struct arguments *arguments_copy(struct arguments *arguments);
void arguments_free(struct arguments *arguments);

void arguments_change(struct arguments *arguments, size_t index, const void *bytes, size_t size);
void arguments_change_pointer(struct arguments *arguments, size_t index, enum call_id id,
                              uint64_t pointer);

/* Whether they can serve the next object of the same kernel, which most likely gets the same ones.
 */
bool arguments_make_stale(struct arguments *arguments);

/* The usual sizes need no call. */
SPECIALISED bool arguments_has_bytes(const struct argument *own, const void *bytes, size_t size)
{
    return (size == 8    ? memcmp(own->small, bytes, 8)
            : size == 4  ? memcmp(own->small, bytes, 4)
            : size == 16 ? memcmp(own->small, bytes, 16)
                         : memcmp(own->small, bytes, size)) == 0;
}

/* Takes in a successful call that sets one. Most set it to what it is already. */
SPECIALISED void arguments_set(struct arguments *arguments, enum call_id id, const uint64_t *args)
{
    uint64_t index = args[clSetKernelArg_index], size = args[clSetKernelArg_size];
    const void *bytes = call_as_pointer(args[clSetKernelArg_value]);
    if (UNLIKELY(index >= arguments->count))
        return;
    const struct argument *own = &arguments->at[index];
    arguments->stale &= ~((uint64_t)1 << index % ARGUMENTS_BITS);
    if (id != CALL_clSetKernelArg)
        arguments_change_pointer(arguments, (size_t)index, id,
                                 args[clSetKernelArgSVMPointer_pointer]);
    else if (!bytes || own->size != size || !own->is_plain ||
             !arguments_has_bytes(own, bytes, (size_t)size) ||
             (size == sizeof own->word && !objects_still_holds(&own->lookup)))
        arguments_change(arguments, (size_t)index, bytes, (size_t)size);
}

static inline const void *arguments_bytes(const struct argument *argument)
{
    return argument->size > sizeof argument->small ? argument->large : argument->small;
}

/* Makes one argument the same as the model's. Returns whether it was unset or different.
 * `arguments` is for one thread alone. */
bool arguments_update(struct arguments *arguments, struct arguments *model, size_t index);

/* Whether it names an object that the program has released since. */
bool arguments_is_released(const struct argument *argument);
