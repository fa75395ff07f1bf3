/* Makes each enqueue's record stand alone, with its device, kernel and size, so that it still
 * means something when the calls that made those objects are not in the trace. */

#include "observe/commands.h"

#include "record/hook.h"
#include "state/kernels.h"
#include "state/query.h"
#include "state/queues.h"

bool commands_is_one(enum call_id id)
{
    return call_has(id, ROLE_EVENT);
}

static uint64_t region_bytes(const struct call *call, const size_t *region)
{
    cl_mem image = call_role_pointer(call, ROLE_IMAGE);
    uint64_t element = image ? query_number(ABOUT(call_loader(call), clGetImageInfo, image),
                                            CL_IMAGE_ELEMENT_SIZE, sizeof(size_t))
                             : 1;
    return element * region[0] * region[1] * region[2];
}

static uint64_t migrated_bytes(const struct call *call)
{
    uint64_t bytes = 0;
    if (call->id == CALL_clEnqueueSVMMigrateMem) {
        const size_t *sizes = POINTER(call, clEnqueueSVMMigrateMem, sizes);
        for (size_t i = 0; sizes && i < ARG(call, clEnqueueSVMMigrateMem, num_pointers); i++)
            bytes += sizes[i];
        return bytes;
    }
    const cl_mem *objects = POINTER(call, clEnqueueMigrateMemObjects, mem_objects);
    for (size_t i = 0; objects && i < ARG(call, clEnqueueMigrateMemObjects, num_objects); i++)
        bytes += query_number(ABOUT(call_loader(call), clGetMemObjectInfo, objects[i]), CL_MEM_SIZE,
                              sizeof(size_t));
    return bytes;
}

static void add_bytes(struct call *call)
{
    const size_t *region = call_role_pointer(call, ROLE_REGION);
    if (call_has(call->id, ROLE_BYTES))
        call_add_extra(call, EXTRA_BYTES, call_role(call, ROLE_BYTES));
    else if (region)
        call_add_extra(call, EXTRA_BYTES, region_bytes(call, region));
    else if (api_functions[call->id].action == ACTION_MIGRATE)
        call_add_extra(call, EXTRA_BYTES, migrated_bytes(call));
}

static void add_kernel(struct call *call, cl_kernel handle, const struct device *device)
{
    struct kernel *kernel = kernels_get(call_loader(call), handle);
    if (!kernel)
        return;
    call_add_extra(call, EXTRA_KERNEL, kernel->id);
    if (device)
        kernels_note_use(kernel, handle, device, call_loader(call));
}

static bool wants(enum call_id id)
{
    return commands_is_one(id) || id == CALL_clEnqueueBarrier || id == CALL_clEnqueueWaitForEvents;
}

/* Semaphores, too, tie one queue to another. */
static void note_ties(const struct call *call, struct backlog *backlog)
{
    bool synchronises = api_functions[call->id].class == CLASS_SYNC;
    if (synchronises)
        atomic_store_explicit(&backlog->has_barriers, true, memory_order_relaxed);
    if (synchronises || call_role(call, ROLE_WAIT_LIST))
        atomic_store_explicit(&backlog->waits_on_others, true, memory_order_relaxed);
}

static void around(struct call *call)
{
    hook_proceed(call);
    if (call->status != CL_SUCCESS)
        return;
    struct queue *queue = call->queue = queues_of_command(call);
    struct device *device = queue ? queue->device : NULL;
    call_add_extra(call, EXTRA_DEVICE, device ? device->id : 0);
    if (device && UNLIKELY(!atomic_load_explicit(&device->announced, memory_order_relaxed)))
        devices_announce(device);
    if (queue)
        note_ties(call, &queue->backlog);

    cl_kernel kernel = call_role_pointer(call, ROLE_KERNEL);
    if (kernel)
        add_kernel(call, kernel, device);
    else
        add_bytes(call);
}

HOOK(HOOK_COMMANDS, .wants = wants, .around = around);
