/* Copies of kernels that stamp their own times. Each belongs to the program that it was made from.
 */
#pragma once

#include "observe/timing/ptx.h"
#include "state/kernels.h"

enum copy_state { COPY_NONE, COPY_CHANGING, COPY_WRITTEN, COPY_BUILT, COPY_REFUSED };

/* A handle to the copy. Setting its arguments and launching it is for one thread at a time. */
struct copy_handle {
    atomic_bool is_taken;
    cl_kernel kernel;
    const struct arguments *model; /* of the kernel that it last stood for */
    struct arguments *arguments;   /* as they are set on it */
};

struct copy {
    struct object object;
    struct loader *loader;
    uint32_t function; /* the id of the kernel's */
    uint32_t build;    /* the program's: the same source and options may include other code */
    _Atomic enum copy_state state;
    atomic_uint launches;         /* of the original */
    atomic_bool is_passed_by;     /* the trace says why some launches are not of the copy */
    _Atomic size_t largest_group; /* of work-items that the original has been launched with */
    struct known_shape {
        _Atomic uint64_t key;
        struct sample_group *_Atomic group;
    } shapes[4]; /* of recent launches */
    char *name, *ptx, *options;
    _Atomic size_t ptx_size;
    uint64_t limits[2]; /* the original's, which the copy must have too */
    cl_program program;
    struct copy_handle handles[8];
};

struct copy *copies_attach(struct kernel *kernel, struct loader *loader);

/* NULL means that the kernel cannot have one. */
static inline struct copy *copies_of(struct kernel *kernel, struct loader *loader)
{
    struct object *copy = kernel->object.attachment;
    return LIKELY(copy) ? (struct copy *)copy : copies_attach(kernel, loader);
}

/* Records why the kernel is not timed from inside, or with NULL that it can be. */
void copies_note(const struct copy *copy, const struct device *device, const char *problem);

/* Writes the PTX of a copy that has none. That never waits for the device. */
void copies_write(struct copy *copy, const struct kernel *kernel, const struct device *device);

/* Builds one that is written, which does wait. */
void copies_build(struct copy *copy, cl_context context, const struct device *device);

/* Takes a handle of a built copy, and sets the kernel's arguments on it. The caller may have taken
 * the first already. NULL means failure. */
struct copy_handle *copies_prepare(struct copy *copy, const struct kernel *kernel, bool has_first);

static inline void copies_give_back(struct copy_handle *handle)
{
    atomic_store_explicit(&handle->is_taken, false, memory_order_release);
}

/* Whether the mask of changed arguments is about this handle. Only a copy's first takes that part.
 */
static inline bool copies_is_mirror(const struct copy_handle *handle, const struct arguments *model)
{
    return handle->model == model && model->mirror == handle;
}

/* The same, with our own argument too. Usually the first handle is free, and has all the others. */
static inline struct copy_handle *copies_take(struct copy *copy, const struct kernel *kernel,
                                              const struct ptx_argument *ours)
{
    struct copy_handle *handle = copy->handles;
    bool has_first = !atomic_exchange(&handle->is_taken, true);
    if (!has_first || !copies_is_mirror(handle, kernel->arguments) ||
        (kernel->arguments->changed | kernel->arguments->stale))
        handle = copies_prepare(copy, kernel, has_first);
    if (LIKELY(handle) &&
        UNLIKELY(DRIVER(copy->loader, clSetKernelArg)(
            handle->kernel, (cl_uint)kernel->arguments->count, sizeof *ours, ours))) {
        copies_give_back(handle);
        return NULL;
    }
    return handle;
}
