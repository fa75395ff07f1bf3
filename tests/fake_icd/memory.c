/* Buffers and pipes, and what all memory objects share. */
#include "handles.h"

cl_mem memory_new_buffer(cl_context context, const cl_properties *properties, cl_mem_flags flags,
                         size_t size, void *host, cl_int *status)
{
    cl_ulong largest = (cl_ulong)context->devices[0]->model->memory / 4;
    REQUIRE_CREATE(size > 0 && size <= largest, CL_INVALID_BUFFER_SIZE);
    REQUIRE_CREATE(!host == !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)),
                   CL_INVALID_HOST_PTR);
    cl_mem memory = object_new(MEMORY, sizeof *memory, context);
    memory->type = CL_MEM_OBJECT_BUFFER;
    memory->flags = flags;
    memory->size = size;
    if (!host)
        memory->bytes = object_allocate(memory, size);
    else
        memory->bytes = flags & CL_MEM_USE_HOST_PTR ? host : object_copy(memory, host, size);
    if (properties)
        memory->properties = object_copy(memory, properties, properties_size(properties));
    return CREATED(memory);
}

CORE(100, cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host,
     cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    return memory_new_buffer(context, NULL, flags, size, host, status);
}

#define CREATE_WITH_PROPERTIES(how, where, call)                                  \
    how(where, cl_mem, call, cl_context context, const cl_properties *properties, \
        cl_mem_flags flags, size_t size, void *host, cl_int *status)              \
    {                                                                             \
        ENTER_CREATE(context, CONTEXT);                                           \
        return memory_new_buffer(context, properties, flags, size, host, status); \
    }

CREATE_WITH_PROPERTIES(CORE, 300, clCreateBufferWithProperties)
CREATE_WITH_PROPERTIES(EXTENSION, cl_intel_create_buffer_with_properties,
                       clCreateBufferWithPropertiesINTEL)

CORE(110, cl_mem, clCreateSubBuffer, cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
     const cl_buffer_region *region, cl_int *status)
{
    ENTER_CREATE(whole, MEMORY);
    REQUIRE_CREATE(region && region->origin <= whole->size &&
                       region->size <= whole->size - region->origin,
                   CL_INVALID_VALUE);
    cl_mem part = object_new(MEMORY, sizeof *part, whole);
    part->type = CL_MEM_OBJECT_BUFFER;
    part->flags = flags;
    part->size = region->size;
    part->offset = region->origin;
    part->bytes = whole->bytes + region->origin;
    return CREATED(part);
}

CORE(200, cl_mem, clCreatePipe, cl_context context, cl_mem_flags flags, cl_uint packet_size,
     cl_uint packets, const void *properties, cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    cl_mem pipe =
        memory_new_buffer(context, NULL, flags, (size_t)packet_size * packets, NULL, status);
    if (pipe) {
        pipe->type = CL_MEM_OBJECT_PIPE;
        pipe->element_size = packet_size;
    }
    return pipe;
}

CORE(200, cl_int, clGetPipeInfo, cl_mem pipe, cl_pipe_info name, QUERY_PARAMETERS)
{
    ENTER(pipe, MEMORY);
    REQUIRE(pipe->type == CL_MEM_OBJECT_PIPE, CL_INVALID_MEM_OBJECT);
    if (name == CL_PIPE_PACKET_SIZE)
        return ANSWER(cl_uint, (cl_uint)pipe->element_size);
    REQUIRE(name == CL_PIPE_MAX_PACKETS, CL_INVALID_VALUE);
    return ANSWER(cl_uint, (cl_uint)(pipe->size / pipe->element_size));
}

REFERENCE_CALLS(CORE, 100, clRetainMemObject, clReleaseMemObject, MEMORY)

CORE(100, cl_int, clGetMemObjectInfo, cl_mem memory, cl_mem_info name, QUERY_PARAMETERS)
{
    ENTER(memory, MEMORY);
    switch (name) {
    case CL_MEM_TYPE:
        return ANSWER(cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS:
        return ANSWER(cl_mem_flags, memory->flags);
    case CL_MEM_SIZE:
        return ANSWER(size_t, memory->size);
    case CL_MEM_OFFSET:
        return ANSWER(size_t, memory->offset);
    case CL_MEM_HOST_PTR:
        return ANSWER(void *, memory->flags &CL_MEM_USE_HOST_PTR ? memory->bytes : NULL);
    case CL_MEM_REFERENCE_COUNT:
        return ANSWER(cl_uint, memory->object.references);
    case CL_MEM_CONTEXT:
        return ANSWER(cl_context, object_context(memory));
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        if (memory->flags & CL_MEM_USE_HOST_PTR &&
            ((cl_context)object_context(memory))->devices[0]->model->hidden_parents)
            return ANSWER(void *, object_context(memory));
        return ANSWER(cl_mem,
                      object_is(memory->object.parent, MEMORY) ? memory->object.parent : NULL);
    case CL_MEM_PROPERTIES:
        return answer_bytes(QUERY, memory->properties, properties_size(memory->properties));
    default:
        return CL_INVALID_VALUE;
    }
}

#define SET_DESTRUCTOR(how, where, call)                                       \
    how(where, cl_int, call, cl_mem memory, any_function callback, void *data) \
    {                                                                          \
        ENTER(memory, MEMORY);                                                 \
        return object_on_destroy(memory, callback, data);                      \
    }

SET_DESTRUCTOR(CORE, 110, clSetMemObjectDestructorCallback)
SET_DESTRUCTOR(EXTENSION, cl_APPLE_SetMemObjectDestructor, clSetMemObjectDestructorAPPLE)
