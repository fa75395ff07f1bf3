/* What a capture must know and cannot ask the driver: a kernel's arguments, which of their bytes
 * are handles, and which addresses lie in shared allocations. */
#ifndef ALTER_CAPTURE_OBJECTS_H
#define ALTER_CAPTURE_OBJECTS_H

#include "record/call.h"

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
    void *bytes;    /* of a value */
    uintptr_t word; /* a handle or a pointer */
    bool is_released;
};

struct arguments {
    size_t count;
    struct argument *at;
};

struct allocation {
    uintptr_t start;
    size_t size;
    enum call_id copier; /* the function that reads it */
};

/* In order of address. */
struct allocations {
    size_t count;
    struct allocation *at;
};

bool capture_objects_wants(enum call_id id);

/* Makes the call, and takes in what it did. Only a `chosen` kernel's arguments are kept. */
void capture_objects_follow(struct call *call, bool chosen);

/* Copies, which the caller frees. They are short or empty if memory runs out. */
struct arguments capture_objects_arguments(cl_kernel kernel);
struct allocations capture_objects_allocations(void);
void capture_objects_free_arguments(struct arguments *arguments);

const struct allocation *capture_objects_find(const struct allocations *all, uintptr_t address);

/* Whether some aligned word of the bytes is an address in one of the allocations. */
bool capture_objects_has_pointer(const struct allocations *all, const void *bytes, size_t size);

bool capture_objects_is_specialised(uint32_t program_id);

#endif
