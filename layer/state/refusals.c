#include "state/refusals.h"

#include "record/facts.h"
#include "state/description.h"
#include "state/kernels.h"
#include "state/queues.h"

#include <stdlib.h>

/* A driver gives these only once it has accepted the kernel for the queue's device. */
static const cl_int statuses[] = {CL_INVALID_KERNEL_ARGS, CL_INVALID_WORK_GROUP_SIZE,
                                  CL_INVALID_WORK_ITEM_SIZE, CL_OUT_OF_RESOURCES};

static void add_sizes(struct note *note, const char *key, struct query query, cl_uint name)
{
    size_t bytes, *sizes = query_copy(query, name, &bytes);
    for (size_t i = 0; sizes && i < bytes / sizeof *sizes; i++)
        note_number(note, key, sizes[i]);
    free(sizes);
}

static void add_note(const struct call *call, const struct kernel *kernel,
                     const struct device *device)
{
    static const struct description_field fields[] = {
        {"local_memory", CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong)},
        {"max_work_group", CL_KERNEL_WORK_GROUP_SIZE, sizeof(size_t)},
    };
    static const struct description_field count = {"arguments", CL_KERNEL_NUM_ARGS,
                                                   sizeof(cl_uint)};
    struct loader *loader = call_loader(call);
    struct query query = ABOUT(loader, clGetKernelWorkGroupInfo, kernel->object.handle);
    query.device = device->object.handle;
    struct note note = note_new("refused-launch");
    note_number(&note, "kernel", kernel->function->id);
    note_number(&note, "device", device->id);
    note_signed(&note, "status", call->status);
    description_add(&note, ABOUT(loader, clGetKernelInfo, kernel->object.handle), &count, 1);
    description_add(&note, query, fields, COUNT_OF(fields));
    add_sizes(&note, "required", query, CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    add_sizes(&note, "max_items", ABOUT(loader, clGetDeviceInfo, device->object.handle),
              CL_DEVICE_MAX_WORK_ITEM_SIZES);
    facts_add_owned(&note, &kernel->function->notes);
}

void refusals_note(const struct call *call)
{
    const struct kernel *kernel = kernels_find(call_role_pointer(call, ROLE_KERNEL));
    const struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    for (unsigned i = 0; kernel && queue && queue->device && i < COUNT_OF(statuses); i++)
        if (call->status == statuses[i] &&
            !(atomic_fetch_or(&kernel->function->refusals, 1U << i) & 1U << i))
            add_note(call, kernel, queue->device);
}
