/* Kernels, and the functions that they are handles to. */
#pragma once

#include "state/arguments.h"
#include "state/devices.h"

/* A kernel as users think of it: a name in some code, however many handles it has had. */
struct kernel_function {
    uint32_t id;
    unsigned uses;                    /* under LOCK_OBJECTS */
    uint64_t identity;                /* a hash of the code, the options and the name */
    _Atomic uint64_t used_on;         /* a bit for each of 64 devices */
    _Atomic unsigned refusals;        /* a bit for each kind of error that has its note */
    _Atomic uint32_t local_sizes[16]; /* of its `local` arguments, by the index's low bits */
    atomic_bool has_resized_local;
    struct lasting *notes;
    struct arguments *spare; /* of a handle that is gone; under LOCK_OBJECTS... */
    uint32_t spare_build;    /* ...and of this build, since another may include other code */
    char name[];
};

struct kernel {
    struct object object;
    struct object *program; /* may be NULL */
    struct kernel_function *function;
    uint32_t build;              /* the program's */
    bool has_exec_info;          /* kept only with the arguments */
    struct arguments *arguments; /* NULL unless they are followed */
};

extern INTERNAL THREAD_LOCAL struct recent_object kernels_recent;

/* `handle` may be invalid: no call is made to the driver. NULL means unknown. */
SPECIALISED struct kernel *kernels_find(cl_kernel handle)
{
    return objects_find_again(&kernels_recent, OBJECT_KERNEL, handle);
}

static inline struct kernel_function *kernels_function(cl_kernel handle)
{
    const struct kernel *kernel = kernels_find(handle);
    return kernel ? kernel->function : NULL;
}

/* `handle` is valid. NULL means failure. */
struct kernel *kernels_get(struct loader *loader, cl_kernel handle);

/* After a launch: notes what the kernel needs on that device, the first time. */
void kernels_note_use(const struct kernel *kernel, const struct device *device,
                      struct loader *loader);

/* Kernels that are made from now on keep their arguments. */
void kernels_follow_arguments(void);

extern INTERNAL atomic_bool kernels_have_arguments;

/* For an argument without a value. Notes it if the kernel's local memory may have changed. */
void kernels_take_local(cl_kernel handle, uint64_t index, uint64_t size);

/* Takes in a successful call that sets an argument or the like. Those are most of a program's
 * calls, so they go to no hook for this. */
SPECIALISED void kernels_take_argument(enum call_id id, const uint64_t *args)
{
    if (id == CALL_clSetKernelArg && UNLIKELY(!args[clSetKernelArg_value]))
        kernels_take_local(call_as_pointer(args[clSetKernelArg_kernel]), args[clSetKernelArg_index],
                           args[clSetKernelArg_size]);
    struct kernel *kernel = atomic_load_explicit(&kernels_have_arguments, memory_order_relaxed)
                                ? kernels_find(call_as_pointer(args[clSetKernelArg_kernel]))
                                : NULL;
    if (!kernel || UNLIKELY(!kernel->arguments))
        return;
    if (id == CALL_clSetKernelExecInfo)
        kernel->has_exec_info = true;
    else
        arguments_set(kernel->arguments, id, args);
}
