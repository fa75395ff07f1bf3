/* What steps make and use: an OpenCL object, shared memory, or memory of the host. */
#pragma once

#include "common/api/api.h"
#include "common/model/object.h"
#include "model/catalog.h"

/* Rows of pixels. The extent has an array's layers after its last dimension, as a region does. */
struct picture {
    cl_mem_object_type type; /* 0 for what is neither an image nor a mapping of one */
    cl_image_format format;
    size_t extent[3];
    size_t pixel_size;
};

struct resource {
    enum object_type type;    /* OBJECT_OTHER for host memory and for a mapping */
    bool is_mapping;          /* so its address is the driver's */
    uint64_t number;          /* from 1 within its type, as in buffer#3 */
    uint64_t serial;          /* from 1 among all resources, and the same in every pass */
    unsigned slot;            /* an index that no other live resource has, and that stays small */
    struct resource *context; /* a context is its own */

    const struct device *device; /* a context's: the recorded one that its work ran on */
    const char *name;            /* a kernel's, or of a program the first one's; interned */

    struct resource *storage; /* of memory: itself, or that of which it is a view */
    size_t offset, size;      /* within the storage; an image's size is that of its packed rows */
    cl_mem_flags flags;
    struct picture picture;

    /* The rest is for whoever writes the steps. */
    struct resource *parent; /* which it keeps alive */
    size_t uses;
    bool is_made, has_ended;
    uint64_t handle;   /* or address, in the recording */
    size_t references; /* the recorded program's, which together are one use */
    unsigned marks;
    size_t written_from, written_to; /* of storage: what transfers wrote lies between these */
    unsigned maps, write_maps;       /* open ones of all of it */
    void *state;
    GDestroyNotify free_state;
};

/* The bytes of its packed rows, or 0 if that overflows. */
static inline size_t resource_picture_size(const struct picture *picture)
{
    size_t size = picture->pixel_size;
    for (size_t i = 0; i < G_N_ELEMENTS(picture->extent); i++)
        if (!g_size_checked_mul(&size, size, picture->extent[i]))
            return 0;
    return size;
}

/* SVM or USM, which has an address where others have a handle. */
static inline bool resource_is_shared(const struct resource *resource)
{
    return resource->type >= OBJECT_SVM;
}

static inline bool resource_is_memory(const struct resource *resource)
{
    return resource->storage != NULL;
}
