#include "state/labels.h"

#include "state/kernels.h"
#include "state/query.h"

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
    call_add_extra(call, EXTRA_KERNEL, kernel->function->id);
    if (device)
        kernels_note_use(kernel, device, call_loader(call));
}

void labels_add(struct call *call, const struct queue *queue)
{
    struct device *device = queue ? queue->device : NULL;
    call_add_extra(call, EXTRA_DEVICE, device ? device->id : 0);
    if (device && UNLIKELY(!atomic_load_explicit(&device->announced, memory_order_relaxed)))
        devices_announce(device);

    cl_kernel kernel = call_role_pointer(call, ROLE_KERNEL);
    if (kernel)
        add_kernel(call, kernel, device);
    else
        add_bytes(call);
}
