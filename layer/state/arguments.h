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
    uint64_t serial;  /* of the object that a handle named */
    unsigned checked; /* objects_changes of memory, when a word was last looked up */
    uint64_t version; /* of the whole, when this one last changed */
    uint8_t *large;   /* a value that does not fit in `small` */
};

/* Threads that share a kernel race, but must not crash in here: `large` is under the lock. */
struct arguments {
    struct mutex lock;
    uint64_t version; /* counts the changes */
    size_t count;
    struct argument at[];
};

/* NULL means no memory. */
struct arguments *arguments_new(size_t count);
struct arguments *arguments_copy(struct arguments *arguments);
void arguments_free(struct arguments *arguments);

void arguments_change(struct arguments *arguments, enum call_id id, const uint64_t *args);

/* Takes in a successful call that sets one. Most set a word or half of one to what it is already.
 */
static inline void arguments_set(struct arguments *arguments, enum call_id id, const uint64_t *args)
{
    uint64_t index = args[clSetKernelArg_index], size = args[clSetKernelArg_size];
    const void *bytes =
        id == CALL_clSetKernelArg ? call_as_pointer(args[clSetKernelArg_value]) : NULL;
    const struct argument *own = bytes && index < arguments->count ? &arguments->at[index] : NULL;
    bool is_same =
        own && own->size == size &&
        (size == 4 ? own->kind == ARGUMENT_VALUE && memcmp(own->small, bytes, 4) == 0
                   : size == 8 &&
                         (own->kind == ARGUMENT_MEMORY ||
                          (own->kind == ARGUMENT_VALUE && !own->serial)) &&
                         memcmp(own->small, bytes, 8) == 0 &&
                         own->checked == atomic_load_explicit(&objects_changes[OBJECT_MEMORY],
                                                              memory_order_relaxed));
    if (!is_same)
        arguments_change(arguments, id, args);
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
