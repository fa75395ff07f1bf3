#include "observe/timing/slots.h"

#include "observe/timing/quiet.h"

/* From cl_nv_create_buffer. */
enum { MEMORY_ON_HOST = 1 };
typedef cl_mem create_buffer_call(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

static void clear(void *entry)
{
    const struct slots *slots = entry;
    if (slots->buffer)
        quiet_release(slots->loader, NULL, slots->buffer);
}

/* Launches get a bare address, since the driver spends time on each buffer among the arguments. A
 * wrong one would kill the context, so the device first says where it sees the buffer. */
static bool is_shared(const struct slots *slots, cl_command_queue queue, cl_program probe,
                      volatile uint64_t *mapped)
{
    struct loader *loader = slots->loader;
    const size_t one = 1;
    cl_kernel kernel = DRIVER(loader, clCreateKernel)(probe, PTX_PROBE, NULL);
    if (!kernel)
        return false;
    *mapped = 0;
    bool ran = !DRIVER(loader, clSetKernelArg)(kernel, 0, sizeof(void *), &slots->buffer) &&
               !DRIVER(loader, clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &one, &one, 0, NULL,
                                                       NULL) &&
               !DRIVER(loader, clFinish)(queue);
    DRIVER(loader, clReleaseKernel)(kernel);
    return ran && *mapped == (uintptr_t)mapped;
}

static void map(struct slots *slots, const struct device *device, cl_context context,
                cl_program probe)
{
    struct loader *loader = slots->loader;
    size_t size = SLOT_COUNT * sizeof *slots->stamps;
    create_buffer_call *create =
        (create_buffer_call *)DRIVER(loader, clGetExtensionFunctionAddressForPlatform)(
            device->platform_handle, "clCreateBufferNV");
    if (!create ||
        !(slots->buffer = create(context, CL_MEM_READ_WRITE, MEMORY_ON_HOST, size, NULL, NULL)))
        return;
    cl_command_queue queue =
        DRIVER(loader, clCreateCommandQueue)(context, device->object.handle, 0, NULL);
    if (!queue)
        return;
    void *mapped = DRIVER(loader, clEnqueueMapBuffer)(
        queue, slots->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, NULL);
    if (mapped && !(((uint64_t)(uintptr_t)mapped + size) >> PTX_ADDRESS_BITS) &&
        is_shared(slots, queue, probe, mapped))
        slots->stamps = memset(mapped, 0, size);
    DRIVER(loader, clReleaseCommandQueue)(queue);
}

void slots_open(struct queue *queue, cl_context context, cl_program probe)
{
    struct slots *slots = objects_new(OBJECT_NONE, sizeof *slots, clear);
    if (!slots)
        return;
    slots->loader = queue->loader;
    /* Launches that overlap in two queues should not share a word of the copy's latest times. */
    static atomic_uint opened;
    slots->taken = opened++ * 13;
    map(slots, queue->device, context, probe);
    struct object *none = NULL;
    if (!atomic_compare_exchange_strong(&queue->object.attachment, &none, &slots->object))
        objects_drop(slots);
}

void slots_free(struct slots *slots, struct slot *slot)
{
    volatile struct ptx_stamps *stamps = slots_stamps(slots, slot);
    stamps->start = 0;
    stamps->end = 0;
    atomic_store_explicit(&slot->mark, 0, memory_order_release);
}

uint64_t slots_progress(const struct slots *slots)
{
    for (unsigned back = 1, taken = slots->taken; back <= SLOT_COUNT; back++) {
        unsigned index = (taken - back) % SLOT_COUNT;
        uint64_t mark = slots->at[index].mark;
        if (mark && slots->stamps[index].start && slots->at[index].mark == mark)
            return mark - 1;
    }
    return 0;
}
