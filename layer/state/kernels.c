#include "state/kernels.h"

#include "os/locks.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/description.h"
#include "state/programs.h"

#include <stdlib.h>

static struct table by_handle, by_identity;

static struct kernel *intern(const char *name, struct program program)
{
    static uint32_t count;
    uint64_t identity = hash_add(program.built, hash_text(name));
    struct kernel *kernel = table_obtain(&by_identity, identity, sizeof *kernel + strlen(name) + 1);
    if (kernel && !kernel->id) {
        kernel->id = ++count;
        memcpy(kernel->name, name, strlen(name) + 1);
        struct note note = note_new("kernel");
        note_number(&note, "id", kernel->id);
        note_text(&note, "name", name);
        note_number(&note, "build", program.build);
        facts_add_lasting(&note);
    }
    return kernel;
}

/* Replaces whatever had this address before. */
static struct kernel *adopt(struct loader *loader, cl_kernel handle)
{
    struct query query = ABOUT(loader, clGetKernelInfo, handle);
    struct program program = programs_find(query_handle(query, CL_KERNEL_PROGRAM));
    char *name = query_copy(query, CL_KERNEL_FUNCTION_NAME, NULL);
    lock_take(LOCK_OBJECTS);
    struct kernel *kernel = intern(name ? name : "", program);
    if (kernel)
        table_put(&by_handle, (uintptr_t)handle, kernel);
    lock_drop(LOCK_OBJECTS);
    free(name);
    return kernel;
}

struct kernel *kernels_find(cl_kernel handle)
{
    return table_find(&by_handle, (uintptr_t)handle);
}

struct kernel *kernels_get(struct loader *loader, cl_kernel handle)
{
    struct kernel *kernel = kernels_find(handle);
    return LIKELY(kernel) ? kernel : adopt(loader, handle);
}

void kernels_note_use(struct kernel *kernel, cl_kernel handle, const struct device *device,
                      struct loader *loader)
{
    static const struct description_field fields[] = {
        {"local_memory", CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong)},
        {"max_work_group", CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t)},
        {"private_memory", CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong)},
        {"preferred_multiple", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t)},
    };
    enum { FIELDS_IN_1_0 = 2 };
    uint64_t bit = (uint64_t)1 << (device->id - 1) % 64;
    if (LIKELY(atomic_load_explicit(&kernel->used_on, memory_order_relaxed) & bit) ||
        atomic_fetch_or(&kernel->used_on, bit) & bit)
        return;

    struct query query = ABOUT(loader, clGetKernelWorkGroupInfo, handle);
    query.device = device->handle;
    struct note note = note_new("kernel-use");
    note_number(&note, "kernel", kernel->id);
    note_number(&note, "device", device->id);
    description_add(&note, query, fields,
                    device->version < CL_MAKE_VERSION(1, 1, 0) ? FIELDS_IN_1_0 : COUNT_OF(fields));
    facts_add_lasting(&note);
}

static bool wants(enum call_id id)
{
    return id == CALL_clCreateKernel || id == CALL_clCloneKernel ||
           id == CALL_clCreateKernelsInProgram || id == CALL_clCommandNDRangeKernelKHR;
}

static void label(struct call *call, const struct kernel *kernel)
{
    call_add_extra(call, EXTRA_KERNEL, kernel ? kernel->id : 0);
}

static void around(struct call *call)
{
    hook_proceed(call);
    struct loader *loader = call_loader(call);
    if (call->result) {
        label(call, adopt(loader, call_as_pointer(call->result)));
    } else if (call->id == CALL_clCreateKernelsInProgram) {
        void **handles;
        for (size_t i = 0, count = call_listed(call, &handles); i < count; i++)
            label(call, adopt(loader, handles[i]));
    } else if (call->id == CALL_clCommandNDRangeKernelKHR && call->status == CL_SUCCESS) {
        label(call, kernels_get(loader, call_role_pointer(call, ROLE_KERNEL)));
    }
}

HOOK(HOOK_KERNELS, .wants = wants, .around = around);
