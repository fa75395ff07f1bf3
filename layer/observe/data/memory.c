#include "observe/data/memory.h"

#include "state/allocations.h"

#include <string.h>

struct memory *memory_of_handle(const void *handle)
{
    struct object *object = objects_find_and_use(OBJECT_MEMORY, handle);
    struct memory *memory = object ? objects_use(object->attachment) : NULL;
    objects_drop(object);
    return memory;
}

struct memory *memory_at(const void *address)
{
    return allocations_attachment((uintptr_t)address);
}

struct in_place_part memory_part_at(const struct memory *allocation, const void *address,
                                    size_t size)
{
    return (struct in_place_part){allocation->part.whole, (uintptr_t)address - allocation->address,
                                  size};
}

void memory_take_from(struct memory *allocation, const struct call *call, struct rows rows)
{
    if (!allocation->part.whole)
        transfers_take_mapped(call, rows, &allocation->mappings);
}

static void clear(void *entry)
{
    struct memory *memory = entry;
    transfers_drop_mappings(&memory->mappings);
    if (memory->owns_whole) {
        in_place_abandon(memory->part.whole);
        objects_drop(memory->part.whole);
    }
}

static void watch(struct memory *memory, struct rows rows, cl_mem handle)
{
    memory->part =
        (struct in_place_part){in_place_new(rows.start, rows.width, handle), 0, SIZE_MAX};
    memory->owns_whole = memory->part.whole;
    if (!memory->owns_whole)
        contents_end("memory ran out");
}

static void add_allocation(const struct call *call, struct memory *memory)
{
    bool is_svm = call->id == CALL_clSVMAlloc || call->id == CALL_clSVMAllocARM;
    memory->address = (uintptr_t)call->result;
    if (call->id == CALL_clHostMemAllocINTEL || call->id == CALL_clSharedMemAllocINTEL ||
        (is_svm && ARG(call, clSVMAlloc, flags) & CL_MEM_SVM_FINE_GRAIN_BUFFER))
        watch(memory,
              rows_plain(call_as_pointer(call->result), (size_t)call_role(call, ROLE_BYTES)), NULL);
    allocations_attach(memory->address, &memory->object);
}

static uint64_t argument_named(const struct call *call, const char *name)
{
    const struct api_function *function = &api_functions[call->id];
    for (unsigned i = 0; i < function->arg_count; i++)
        if (strcmp(function->args[i].name, name) == 0)
            return call->args[i];
    return 0;
}

/* A sub-buffer, or an image that is made from other memory. */
static void lie_in_parent(const struct call *call, struct memory *memory)
{
    const cl_image_desc *desc = call_as_pointer(argument_named(call, "image_desc"));
    const cl_buffer_region *region = call_as_pointer(argument_named(call, "create_info"));
    struct memory *parent = region ? memory_of_handle(POINTER(call, clCreateSubBuffer, buffer))
                            : desc ? memory_of_handle(desc->buffer)
                                   : NULL;
    if (!parent)
        return;
    memory->object.attachment = &parent->object;
    memory->part = parent->part;
    if (region) {
        memory->part.offset += region->origin;
        memory->part.size = region->size;
    }
}

static void take_host_memory(struct call *call, struct memory *memory, const void *host,
                             bool is_used)
{
    struct rows rows = rows_of_creation(call, host);
    struct memory *allocation = memory_at(host);
    if (allocation && is_used) {
        memory->object.attachment = &allocation->object;
        memory->part = memory_part_at(allocation, host, rows.width);
    } else if (allocation) {
        in_place_use(memory_part_at(allocation, host, rows.width), false, call->thread, NULL);
        memory_take_from(allocation, call, rows);
        objects_drop(allocation);
    } else {
        if (is_used)
            watch(memory, rows, call_as_pointer(call->result));
        transfers_create(call, (struct content){rows, .is_proven = !is_used, .may_change = is_used,
                                                .hashes = memory->owns_whole
                                                              ? in_place_hashes(memory->part.whole)
                                                              : NULL});
    }
}

static void add_object(struct call *call, struct object *object, struct memory *memory)
{
    const void *host = call_as_pointer(argument_named(call, "host_ptr"));
    cl_mem_flags flags = argument_named(call, "flags");
    if (host && flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
        take_host_memory(call, memory, host, flags & CL_MEM_USE_HOST_PTR);
    else
        lie_in_parent(call, memory);
    objects_drop(atomic_exchange(&object->attachment, &memory->object));
}

void memory_create(struct call *call)
{
    const struct api_function *function = &api_functions[call->id];
    bool allocates = function->args[function->arg_count].layout.style == STYLE_ADDRESS;
    struct object *object =
        allocates ? NULL : objects_find(OBJECT_MEMORY, call_as_pointer(call->result));
    if (!allocates && !object)
        return;
    struct memory *memory = objects_new(OBJECT_NONE, sizeof *memory, clear);
    if (!memory)
        contents_end("memory ran out");
    else if (allocates)
        add_allocation(call, memory);
    else
        add_object(call, object, memory);
}
