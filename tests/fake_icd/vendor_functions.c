/* What Intel's and AMD's drivers offer beyond the Khronos registry. */
#include "schedule.h"

/* The drivers' own command types do not matter here. */
#define ON_QUEUE(where, call, handle, kind, blocks, ...)                                  \
    EXTENSION(where, cl_int, call, cl_command_queue queue, __VA_ARGS__, EVENT_PARAMETERS) \
    {                                                                                     \
        ENTER(queue, QUEUE);                                                              \
        REQUIRE(object_is(handle, kind), kind);                                           \
        return ENQUEUE(CL_COMMAND_MARKER, .blocking = (blocks));                          \
    }

#define VARIABLE cl_program program, const char *name, cl_bool wait, size_t size, size_t offset

ON_QUEUE(cl_intel_global_variable_access, clEnqueueReadGlobalVariableINTEL, program, PROGRAM, wait,
         VARIABLE, void *bytes)
ON_QUEUE(cl_intel_global_variable_access, clEnqueueWriteGlobalVariableINTEL, program, PROGRAM, wait,
         VARIABLE, const void *bytes)
ON_QUEUE(cl_amd_copy_buffer_p2p, clEnqueueCopyBufferP2PAMD, from, MEMORY, false, cl_mem from,
         cl_mem to, size_t from_offset, size_t to_offset, size_t size)
ON_QUEUE(cl_amd_bus_addressable_memory, clEnqueueWaitSignalAMD, buffer, MEMORY, false,
         cl_mem buffer, cl_uint signal)
ON_QUEUE(cl_amd_bus_addressable_memory, clEnqueueWriteSignalAMD, buffer, MEMORY, false,
         cl_mem buffer, cl_uint signal, cl_ulong offset)
ON_QUEUE(cl_amd_bus_addressable_memory, clEnqueueMakeBuffersResidentAMD, *buffers, MEMORY, wait,
         cl_uint count, cl_mem *buffers, cl_bool wait, void *addresses)

/* An enqueue that no tracer knows, whose event is the program's like any other. */
ON_QUEUE(cl_khr_icd, clEnqueueUnknownFAKE, buffer, MEMORY, false, cl_mem buffer)

EXTENSION(cl_intel_concurrent_dispatch, cl_int, clEnqueueNDCountKernelINTEL, cl_command_queue queue,
          cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *groups,
          const size_t *local, EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    REQUIRE(object_is(kernel, KERNEL), CL_INVALID_KERNEL);
    return ENQUEUE(CL_COMMAND_NDRANGE_KERNEL, .is_kernel = true,
                   .duration = kernel_duration(kernel, queue->device));
}

/* A function that gives 1 through its last argument. */
#define GIVE(where, call, kind, type, ...)                    \
    EXTENSION(where, cl_int, call, __VA_ARGS__, type *result) \
    {                                                         \
        ENTER(handle, kind);                                  \
        *result = 1;                                          \
        return CL_SUCCESS;                                    \
    }

#define SHAPE                                                                           \
    cl_command_queue queue, cl_kernel handle, cl_uint dimensions, const size_t *offset, \
        const size_t *sizes
#define SYMBOL cl_device_id device, cl_program handle, const char *name

GIVE(cl_intel_concurrent_dispatch, clGetKernelMaxConcurrentWorkGroupCountINTEL, KERNEL, size_t,
     SHAPE)
GIVE(cl_intel_concurrent_dispatch, clGetKernelSuggestedLocalWorkSizeINTEL, KERNEL, size_t, SHAPE)
GIVE(cl_intel_global_variable_access, clGetDeviceFunctionPointerINTEL, PROGRAM, cl_ulong, SYMBOL)
GIVE(cl_intel_global_variable_access, clGetDeviceGlobalVariablePointerINTEL, PROGRAM, uintptr_t,
     SYMBOL, size_t *size)

EXTENSION(cl_intel_create_buffer_with_properties, cl_mem, clCreateImageWithPropertiesINTEL,
          cl_context context, const cl_properties *properties, cl_mem_flags flags,
          const cl_image_format *format, const cl_image_desc *description, void *host,
          cl_int *status)
{
    ENTER_CREATE(context, CONTEXT);
    return image_new(context, properties, flags, format, description, status);
}

/* Another view of an image. */
#define VIEW(call, ...)                                                                         \
    EXTENSION(cl_amd_planar_yuv, cl_mem, call, cl_context context, __VA_ARGS__, cl_int *status) \
    {                                                                                           \
        ENTER_CREATE(image, MEMORY);                                                            \
        return memory_new_buffer(context, NULL, CL_MEM_READ_WRITE, 1, NULL, status);            \
    }

VIEW(clConvertImageAMD, cl_mem image, const cl_image_format *format)
VIEW(clGetPlaneFromImageAMD, cl_mem image, cl_uint plane)
VIEW(clCreateBufferFromImageAMD, cl_mem image)
