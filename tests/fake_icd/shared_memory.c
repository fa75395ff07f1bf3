/* Memory that is reached by pointer: SVM, Arm's and the unified form of it, and Intel's USM. */
#include "schedule.h"

enum { ALIGNMENT = 128, POINTER_INFO_SIZE = 0x419c };

/* An allocation's size stands in front of it. */
static void *allocate(size_t size, cl_int *status)
{
    void *block = NULL;
    REQUIRE_CREATE(size > 0 && size < INT32_MAX, CL_INVALID_BUFFER_SIZE);
    REQUIRE_CREATE(posix_memalign(&block, ALIGNMENT, ALIGNMENT + size) == 0, CL_OUT_OF_RESOURCES);
    *(size_t *)block = size;
    return CREATED(memset((char *)block + ALIGNMENT, 0, size));
}

static cl_int release(void *pointer)
{
    if (pointer)
        free((char *)pointer - ALIGNMENT);
    return CL_SUCCESS;
}

#define ALLOCATE(how, where, call, ...)                                       \
    how(where, void *, call, cl_context context, __VA_ARGS__, cl_int *status) \
    {                                                                         \
        ENTER_CREATE(context, CONTEXT);                                       \
        return allocate(size, status);                                        \
    }

#define FREE(where, call, ...)                                      \
    EXTENSION(where, cl_int, call, cl_context context, __VA_ARGS__) \
    {                                                               \
        ENTER(context, CONTEXT);                                    \
        return release(pointer);                                    \
    }

/* Only the size of an allocation is known, and only from its start. */
#define POINTER_INFO(where, call, ...)                                            \
    EXTENSION(where, cl_int, call, cl_context context, __VA_ARGS__, cl_uint name, \
              QUERY_PARAMETERS)                                                   \
    {                                                                             \
        ENTER(context, CONTEXT);                                                  \
        REQUIRE(pointer &&name == POINTER_INFO_SIZE, CL_INVALID_VALUE);           \
        return answer_bytes(QUERY, pointer - ALIGNMENT, sizeof(size_t));          \
    }

#define COPY(how, where, call, type)                                                               \
    how(where, cl_int, call, cl_command_queue queue, cl_bool blocking, void *to, const void *from, \
        size_t size, EVENT_PARAMETERS)                                                             \
    {                                                                                              \
        ENTER(queue, QUEUE);                                                                       \
        REQUIRE(to != NULL && from != NULL, CL_INVALID_VALUE);                                     \
        memmove(to, from, size);                                                                   \
        return ENQUEUE(type, .overlaps = (size_t)labs((char *)to - (const char *)from) < size,     \
                       .blocking = blocking);                                                      \
    }

#define FILL(how, where, call, type)                                                      \
    how(where, cl_int, call, cl_command_queue queue, void *target, const void *pattern,   \
        size_t pattern_size, size_t size, EVENT_PARAMETERS)                               \
    {                                                                                     \
        ENTER(queue, QUEUE);                                                              \
        REQUIRE(target != NULL && pattern != NULL && pattern_size > 0, CL_INVALID_VALUE); \
        transfer_fill(target, pattern, pattern_size, size);                               \
        return ENQUEUE(type);                                                             \
    }

/* A command with no effect but to take time. */
#define HINT(how, where, call, type, blocks, ...)                                   \
    how(where, cl_int, call, cl_command_queue queue, __VA_ARGS__, EVENT_PARAMETERS) \
    {                                                                               \
        ENTER(queue, QUEUE);                                                        \
        REQUIRE(pointer, CL_INVALID_VALUE);                                         \
        return ENQUEUE(type, .blocking = (blocks));                                 \
    }

/* Arm's extension is OpenCL 2.0's SVM under other names. */
#define SVM_CALLS(how, where, suffix, command_suffix)                                              \
    how(where, void *, clSVMAlloc##suffix, cl_context context, cl_bitfield flags, size_t size,     \
        cl_uint alignment)                                                                         \
    {                                                                                              \
        return object_enter(THIS_CALL, context, CONTEXT) ? NULL : allocate(size, NULL);            \
    }                                                                                              \
    how(where, void, clSVMFree##suffix, cl_context context, void *pointer)                         \
    {                                                                                              \
        if (!object_enter(THIS_CALL, context, CONTEXT))                                            \
            release(pointer);                                                                      \
    }                                                                                              \
    how(where, cl_int, clEnqueueSVMFree##suffix, cl_command_queue queue, cl_uint count,            \
        void **pointers, void (*callback)(cl_command_queue, cl_uint, void **, void *), void *data, \
        EVENT_PARAMETERS)                                                                          \
    {                                                                                              \
        ENTER(queue, QUEUE);                                                                       \
        REQUIRE(!count == !pointers, CL_INVALID_VALUE);                                            \
        TRY(ENQUEUE(CL_COMMAND_SVM_FREE##command_suffix));                                         \
        for (cl_uint i = 0; !callback && i < count; i++)                                           \
            release(pointers[i]);                                                                  \
        if (callback)                                                                              \
            callback(queue, count, pointers, data);                                                \
        return CL_SUCCESS;                                                                         \
    }                                                                                              \
    COPY(how, where, clEnqueueSVMMemcpy##suffix, CL_COMMAND_SVM_MEMCPY##command_suffix)            \
    FILL(how, where, clEnqueueSVMMemFill##suffix, CL_COMMAND_SVM_MEMFILL##command_suffix)          \
    HINT(how, where, clEnqueueSVMMap##suffix, CL_COMMAND_SVM_MAP##command_suffix, wait,            \
         cl_bool wait, cl_map_flags flags, void *pointer, size_t size)                             \
    HINT(how, where, clEnqueueSVMUnmap##suffix, CL_COMMAND_SVM_UNMAP##command_suffix, false,       \
         void *pointer)

SVM_CALLS(CORE, 200, , )
SVM_CALLS(EXTENSION, cl_arm_shared_virtual_memory, ARM, _ARM)
HINT(CORE, 210, clEnqueueSVMMigrateMem, CL_COMMAND_SVM_MIGRATE_MEM, false, cl_uint count,
     const void **pointer, const size_t *sizes, cl_bitfield flags)

ALLOCATE(EXTENSION, cl_khr_unified_svm, clSVMAllocWithPropertiesKHR,
         const cl_properties *properties, cl_uint type_index, size_t size)
FREE(cl_khr_unified_svm, clSVMFreeWithPropertiesKHR, const cl_properties *properties,
     cl_bitfield flags, void *pointer)
POINTER_INFO(cl_khr_unified_svm, clGetSVMPointerInfoKHR, cl_device_id device, const char *pointer)

EXTENSION(cl_khr_unified_svm, cl_int, clGetSVMSuggestedTypeIndexKHR, cl_context context,
          cl_bitfield required, cl_bitfield desired, const cl_properties *properties, size_t size,
          cl_uint *index)
{
    ENTER(context, CONTEXT);
    REQUIRE(index, CL_INVALID_VALUE);
    *index = 0;
    return CL_SUCCESS;
}

#define USM cl_intel_unified_shared_memory
#define USM_ALLOCATION const cl_properties *properties, size_t size, cl_uint alignment

ALLOCATE(EXTENSION, USM, clHostMemAllocINTEL, USM_ALLOCATION)
ALLOCATE(EXTENSION, USM, clDeviceMemAllocINTEL, cl_device_id device, USM_ALLOCATION)
ALLOCATE(EXTENSION, USM, clSharedMemAllocINTEL, cl_device_id device, USM_ALLOCATION)
FREE(USM, clMemFreeINTEL, void *pointer)
FREE(USM, clMemBlockingFreeINTEL, void *pointer)
POINTER_INFO(USM, clGetMemAllocInfoINTEL, const char *pointer)
COPY(EXTENSION, USM, clEnqueueMemcpyINTEL, CL_COMMAND_MEMCPY_INTEL)
FILL(EXTENSION, USM, clEnqueueMemFillINTEL, CL_COMMAND_MEMFILL_INTEL)
HINT(EXTENSION, USM, clEnqueueMemAdviseINTEL, CL_COMMAND_MEMADVISE_INTEL, false,
     const void *pointer, size_t size, cl_uint advice)
HINT(EXTENSION, USM, clEnqueueMigrateMemINTEL, CL_COMMAND_MIGRATEMEM_INTEL, false,
     const void *pointer, size_t size, cl_bitfield flags)

EXTENSION(cl_intel_unified_shared_memory, cl_int, clEnqueueMemsetINTEL, cl_command_queue queue,
          void *target, cl_int value, size_t size, EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    REQUIRE(target, CL_INVALID_VALUE);
    memset(target, value, size);
    return ENQUEUE(CL_COMMAND_MEMFILL_INTEL);
}
