#include "state/kernels.h"

#include "os/locks.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/description.h"
#include "state/programs.h"

#include <stdlib.h>

/* Under LOCK_OBJECTS. The newest functions outlive their kernels, so that a program which makes the
 * same ones again and again does not fill the trace with notes. */
static struct table by_identity;
static struct kernel_function *newest[256];

THREAD_LOCAL struct recent_object kernels_recent;
atomic_bool kernels_have_arguments;

/* Under LOCK_OBJECTS. */
static void drop_function(struct kernel_function *function)
{
    if (!function || --function->uses)
        return;
    table_remove(&by_identity, function->identity);
    facts_disown(function->notes);
    arguments_free(function->spare);
    free(function);
}

/* Under LOCK_OBJECTS. */
static struct kernel_function *use_function(const char *name, struct program program)
{
    static uint32_t count;
    uint64_t identity = hash_add(program.built, hash_text(name));
    struct kernel_function *function =
        table_obtain(&by_identity, identity, sizeof *function + strlen(name) + 1);
    if (function && !function->uses++) {
        function->id = ++count;
        function->identity = identity;
        memcpy(function->name, name, strlen(name) + 1);
        struct note note = note_new("kernel");
        note_number(&note, "id", function->id);
        note_text(&note, "name", name);
        note_number(&note, "build", program.build);
        facts_add_owned(&note, &function->notes);
        drop_function(newest[count % COUNT_OF(newest)]);
        newest[count % COUNT_OF(newest)] = function;
        function->uses++;
    }
    return function;
}

static void clear(void *entry)
{
    struct kernel *kernel = entry;
    objects_drop(kernel->program);
    lock_take(LOCK_OBJECTS);
    bool is_spare =
        kernel->function && !kernel->function->spare && arguments_make_stale(kernel->arguments);
    if (is_spare) {
        kernel->function->spare = kernel->arguments;
        kernel->function->spare_build = kernel->build;
    }
    drop_function(kernel->function);
    lock_drop(LOCK_OBJECTS);
    if (!is_spare)
        arguments_free(kernel->arguments);
}

/* Some libraries make a kernel object for each launch. */
static void identify(struct kernel *kernel, const char *name)
{
    lock_take(LOCK_OBJECTS);
    struct program program = programs_of(kernel->program);
    kernel->build = program.build;
    kernel->function = use_function(name, program);
    if (kernel->function && program.build && kernel->function->spare_build == program.build) {
        kernel->arguments = kernel->function->spare;
        kernel->function->spare = NULL;
    }
    lock_drop(LOCK_OBJECTS);
}

/* `program` and `name` are NULL where the call does not say them. */
static struct kernel *adopt(struct loader *loader, cl_kernel handle, cl_program program,
                            const char *name)
{
    struct kernel *kernel = objects_new(OBJECT_KERNEL, sizeof *kernel, clear);
    if (!kernel)
        return NULL;
    struct query query = ABOUT(loader, clGetKernelInfo, handle);
    char *answer = name ? NULL : query_copy(query, CL_KERNEL_FUNCTION_NAME, NULL);
    program = program ? program : query_handle(query, CL_KERNEL_PROGRAM);
    kernel->program = objects_use(objects_find(OBJECT_PROGRAM, program));
    identify(kernel, name ? name : answer ? answer : "");
    free(answer);
    if (!kernel->function) {
        objects_drop(kernel);
        return NULL;
    }
    if (kernels_have_arguments && !kernel->arguments)
        kernel->arguments =
            arguments_new((size_t)query_number(query, CL_KERNEL_NUM_ARGS, sizeof(cl_uint)));
    objects_add(&kernel->object, handle);
    return kernel;
}

struct kernel *kernels_get(struct loader *loader, cl_kernel handle)
{
    struct kernel *kernel = kernels_find(handle);
    return LIKELY(kernel) ? kernel : adopt(loader, handle, NULL, NULL);
}

void kernels_note_use(const struct kernel *kernel, const struct device *device,
                      struct loader *loader)
{
    static const struct description_field fields[] = {
        {"local_memory", CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong)},
        {"max_work_group", CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t)},
        {"private_memory", CL_KERNEL_PRIVATE_MEM_SIZE, sizeof(cl_ulong)},
        {"preferred_multiple", CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, sizeof(size_t)},
    };
    static const struct description_field spills = {"spill_memory", CL_KERNEL_SPILL_MEM_SIZE_INTEL,
                                                    sizeof(cl_ulong)};
    enum { FIELDS_IN_1_0 = 2 };
    struct kernel_function *function = kernel->function;
    uint64_t bit = (uint64_t)1 << (device->id - 1) % 64;
    if (LIKELY(atomic_load_explicit(&function->used_on, memory_order_relaxed) & bit) ||
        atomic_fetch_or(&function->used_on, bit) & bit)
        return;

    struct query query = ABOUT(loader, clGetKernelWorkGroupInfo, kernel->object.handle);
    query.device = device->object.handle;
    struct note note = note_new("kernel-use");
    note_number(&note, "kernel", function->id);
    note_number(&note, "device", device->id);
    description_add(&note, query, fields,
                    device->version < CL_MAKE_VERSION(1, 1, 0) ? FIELDS_IN_1_0 : COUNT_OF(fields));
    description_add(&note, query, &spills, device->tells_spills);
    size_t required[3] = {0};
    query_into(query, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    note_number(&note, "required_work_group", required[0] * required[1] * required[2]);
    facts_add_owned(&note, &function->notes);
}

void kernels_take_local(cl_kernel handle, uint64_t index, uint64_t size)
{
    struct kernel_function *function = kernels_function(handle);
    if (!function)
        return;
    _Atomic uint32_t *known = &function->local_sizes[index % COUNT_OF(function->local_sizes)];
    if (LIKELY(atomic_load_explicit(known, memory_order_relaxed) == size))
        return;
    uint32_t before = atomic_exchange(known, (uint32_t)size);
    if (!before || before == size || atomic_exchange(&function->has_resized_local, true))
        return;
    struct note note = note_new("kernel-resized");
    note_number(&note, "kernel", function->id);
    facts_add_owned(&note, &function->notes);
}

static bool wants(enum call_id id)
{
    return id == CALL_clCreateKernel || id == CALL_clCloneKernel ||
           id == CALL_clCreateKernelsInProgram || id == CALL_clCommandNDRangeKernelKHR;
}

static struct kernel *label(struct call *call, struct kernel *kernel)
{
    call_add_extra(call, EXTRA_KERNEL, kernel ? kernel->function->id : 0);
    return kernel;
}

static void adopt_clone(struct call *call)
{
    const struct kernel *model = kernels_find(call_role_pointer(call, ROLE_KERNEL));
    struct kernel *clone =
        label(call, adopt(call_loader(call), call_as_pointer(call->result), NULL, NULL));
    if (model && model->arguments && clone && clone->arguments) {
        clone->has_exec_info = model->has_exec_info;
        arguments_free(clone->arguments);
        clone->arguments = arguments_copy(model->arguments);
    }
}

static void around(struct call *call)
{
    hook_proceed(call);
    struct loader *loader = call_loader(call);
    cl_program program = POINTER(call, clCreateKernel, program);
    void **handles;
    if (call->result && call->id == CALL_clCloneKernel)
        adopt_clone(call);
    else if (call->result)
        label(call, adopt(loader, call_as_pointer(call->result), program,
                          POINTER(call, clCreateKernel, name)));
    else if (call->id == CALL_clCreateKernelsInProgram)
        for (size_t i = 0, count = call_listed(call, &handles); i < count; i++)
            label(call, adopt(loader, handles[i], program, NULL));
    else if (call->id == CALL_clCommandNDRangeKernelKHR && call->status == CL_SUCCESS)
        label(call, kernels_get(loader, call_role_pointer(call, ROLE_KERNEL)));
}

HOOK(kernels, .stage = STAGE_DRIVER, .wants = wants, .around = around);

void kernels_follow_arguments(void)
{
    objects_follow(OBJECT_MEMORY);
    objects_follow(OBJECT_SAMPLER);
    objects_follow(OBJECT_ACCELERATOR);
    kernels_have_arguments = true;
}
