/* A kernel's arguments, which no driver gives back, and which of their bytes are handles. */
#pragma once

#include "os/locks.h"
#include "state/objects.h"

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
    enum argument_kind kind;
    size_t size;
    union {
        uintptr_t word; /* a handle or a pointer */
        uint8_t small[16];
    };
    uint64_t serial; /* of the object that a handle named */
    uint8_t *large;  /* a value that does not fit in `small` */
};

/* Threads that share a kernel race, but must not crash in here: `large` is under the lock. */
struct arguments {
    struct mutex lock;
    size_t count;
    struct argument at[];
};

/* NULL means no memory. */
struct arguments *arguments_new(size_t count);
struct arguments *arguments_copy(struct arguments *arguments);
void arguments_free(struct arguments *arguments);

/* Takes in a successful call that sets one. */
void arguments_set(struct arguments *arguments, enum call_id id, const uint64_t *args);

static inline const void *arguments_bytes(const struct argument *argument)
{
    return argument->size > sizeof argument->small ? argument->large : argument->small;
}

/* Finds the first argument from `from` on that is unset or differs from the model's, and makes it
 * the same. Returns its index, or else the count. `arguments` is for one thread alone. */
size_t arguments_update(struct arguments *arguments, struct arguments *model, size_t from);

/* Whether it names an object that the program has released since. */
bool arguments_is_released(const struct argument *argument);
