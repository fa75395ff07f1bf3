#include "observe/timing/copies.h"

#include "observe/binaries.h"
#include "observe/timing/quiet.h"
#include "record/facts.h"

#include <stdlib.h>

static void clear(void *entry)
{
    struct copy *copy = entry;
    for (struct copy_handle *at = copy->handles; at < copy->handles + COUNT_OF(copy->handles);
         at++) {
        if (at->kernel && !copy->loader->retired)
            DRIVER(copy->loader, clReleaseKernel)(at->kernel);
        arguments_free(at->arguments);
    }
    if (copy->program)
        quiet_release(copy->loader, copy->program, NULL);
    copy->loader->users--;
    free(copy->name);
    free(copy->ptx);
    free(copy->options);
}

/* A program's copies form a chain of attachments, which only grows. Returns the link that holds the
 * kernel's, or else the last. */
static struct object *_Atomic *link_of(const struct kernel *kernel)
{
    struct object *_Atomic *link = &kernel->program->attachment;
    for (struct copy *at; (at = (struct copy *)*link); link = &at->object.attachment)
        if (at->function == kernel->function->id && at->build == kernel->build)
            break;
    return link;
}

static struct copy *new_copy(const struct kernel *kernel, struct loader *loader)
{
    struct copy *copy = objects_new(OBJECT_NONE, sizeof *copy, clear);
    if (copy) {
        copy->loader = loader;
        loader->users++;
        copy->function = kernel->function->id;
        copy->build = kernel->build;
    }
    return copy;
}

struct copy *copies_attach(struct kernel *kernel, struct loader *loader)
{
    if (!kernel->program || !kernel->arguments)
        return NULL;
    lock_take(LOCK_OBJECTS);
    struct object *_Atomic *link = link_of(kernel);
    if (!*link)
        *link = (struct object *)new_copy(kernel, loader);
    struct object *copy = *link;
    if (!kernel->object.attachment)
        atomic_store_explicit(&kernel->object.attachment, objects_use(copy), memory_order_release);
    lock_drop(LOCK_OBJECTS);
    return (struct copy *)copy;
}

static bool begin_change(struct copy *copy, enum copy_state from)
{
    return atomic_compare_exchange_strong(&copy->state, &from, COPY_CHANGING);
}

void copies_note(const struct copy *copy, const struct device *device, const char *problem)
{
    struct note note = note_new("kernel-copy");
    note_number(&note, "kernel", copy->function);
    note_number(&note, "device", device->id);
    note_text(&note, "problem", problem);
    facts_add(&note);
}

static void conclude(struct copy *copy, const struct device *device, const char *problem)
{
    copies_note(copy, device, problem);
    free(copy->ptx);
    copy->ptx = NULL;
    copy->state = problem ? COPY_REFUSED : COPY_BUILT;
}

/* With these equal, the driver chooses the same work-group size for both, and accepts the same. */
static void read_limits(struct loader *loader, cl_kernel kernel, const struct device *device,
                        uint64_t limits[2])
{
    struct query query = ABOUT(loader, clGetKernelWorkGroupInfo, kernel);
    query.device = device->object.handle;
    limits[0] = query_number(query, CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t));
    limits[1] = query_number(query, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong));
}

void copies_write(struct copy *copy, const struct kernel *kernel, const struct device *device)
{
    if (!begin_change(copy, COPY_NONE))
        return;
    struct query query = ABOUT(copy->loader, clGetProgramBuildInfo, kernel->program->handle);
    query.device = device->object.handle;
    struct binaries all = binaries_fetch(copy->loader, query.object);
    const char *problem =
        all.count > 1 ? "its program is for several devices" : "the driver gives no PTX";
    if (all.count == 1) {
        all.bytes[0][all.sizes[0]] = '\0';
        copy->ptx = ptx_copy_kernel((char *)all.bytes[0], kernel->function->name, &problem);
    }
    binaries_free(&all);
    copy->ptx_size = copy->ptx ? strlen(copy->ptx) : 0;
    copy->name = strdup(kernel->function->name);
    copy->options = query_copy(query, CL_PROGRAM_BUILD_OPTIONS, NULL);
    read_limits(copy->loader, kernel->object.handle, device, copy->limits);
    if (copy->ptx && copy->name && copy->options)
        copy->state = COPY_WRITTEN;
    else
        conclude(copy, device, problem);
}

static bool open_handle(const struct copy *copy, struct copy_handle *handle)
{
    return (handle->kernel = DRIVER(copy->loader, clCreateKernel)(copy->program, copy->name, NULL));
}

static const char *build(struct copy *copy, cl_context context, const struct device *device)
{
    cl_device_id handle = device->object.handle;
    size_t size = strlen(copy->ptx) + 1;
    uint64_t limits[2];
    copy->program = DRIVER(copy->loader, clCreateProgramWithBinary)(
        context, 1, &handle, &size, (const unsigned char **)&copy->ptx, NULL, NULL);
    if (!copy->program ||
        DRIVER(copy->loader, clBuildProgram)(copy->program, 1, &handle, copy->options, NULL,
                                             NULL) ||
        !open_handle(copy, copy->handles))
        return "the copy does not build";
    read_limits(copy->loader, copy->handles->kernel, device, limits);
    return limits[0] != copy->limits[0] || limits[1] > copy->limits[1]
               ? "the copy would need more registers than it can have"
               : NULL;
}

void copies_build(struct copy *copy, cl_context context, const struct device *device)
{
    if (begin_change(copy, COPY_WRITTEN))
        conclude(copy, device, build(copy, context, device));
}

static bool set_argument(const struct copy *copy, cl_kernel kernel, cl_uint index,
                         const struct argument *argument)
{
    if (argument->kind == ARGUMENT_POINTER)
        return !DRIVER(copy->loader, clSetKernelArgSVMPointer)(kernel, index,
                                                               call_as_pointer(argument->word));
    if (argument->kind == ARGUMENT_UNSET || argument->kind == ARGUMENT_UNSUPPORTED ||
        arguments_is_released(argument))
        return false;
    const void *bytes = argument->kind == ARGUMENT_EMPTY ? NULL : arguments_bytes(argument);
    return !DRIVER(copy->loader, clSetKernelArg)(kernel, index, argument->size, bytes);
}

static bool update_argument(const struct copy *copy, struct copy_handle *handle,
                            struct arguments *wanted, size_t index)
{
    struct argument *own = &handle->arguments->at[index];
    if (!arguments_update(handle->arguments, wanted, index) ||
        set_argument(copy, handle->kernel, (cl_uint)index, own))
        return true;
    own->kind = ARGUMENT_UNSET;
    return false;
}

/* Most arguments are as they were at the last launch. */
static bool set_arguments(const struct copy *copy, struct copy_handle *handle,
                          struct arguments *wanted)
{
    if (UNLIKELY(wanted->stale) ||
        (UNLIKELY(!handle->arguments) && !(handle->arguments = arguments_new(wanted->count))))
        return false;
    bool is_first = handle == copy->handles;
    uint64_t due = is_first && copies_is_mirror(handle, wanted) ? wanted->changed : UINT64_MAX;
    handle->model = NULL;
    if (is_first) {
        wanted->changed = 0;
        wanted->mirror = handle;
    }
    for (; due; due &= due - 1) {
        size_t first = (size_t)__builtin_ctzll(due);
        if (first >= wanted->count)
            break;
        for (size_t i = first; i < (first == ARGUMENTS_BITS - 1 ? wanted->count : first + 1); i++)
            if (!update_argument(copy, handle, wanted, i))
                return false;
    }
    handle->model = wanted;
    return true;
}

struct copy_handle *copies_prepare(struct copy *copy, const struct kernel *kernel, bool has_first)
{
    struct copy_handle *handle = copy->handles + !has_first;
    while (!has_first && atomic_exchange(&handle->is_taken, true))
        if (++handle == copy->handles + COUNT_OF(copy->handles))
            return NULL;
    if ((LIKELY(handle->kernel) || open_handle(copy, handle)) &&
        set_arguments(copy, handle, kernel->arguments))
        return handle;
    copies_give_back(handle);
    return NULL;
}
