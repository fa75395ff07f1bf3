#include "ptx.h"

enum { LAST_SLOT = DISPATCH_SLOTS - 1 };

static void forget_kernel(void *kernel, void *program)
{
    ((cl_program)program)->kernel_count--;
}

cl_uint kernel_parameter_count(const char *declaration)
{
    cl_uint count = 0;
    const char *at = strchrnul(declaration, '(');
    if (*at && strncmp(at, "()", 2) != 0 && strncmp(at, "(void)", 6) != 0)
        for (; *at && *at != ')'; at++)
            count += *at == '(' || *at == ',';
    return count;
}

static cl_kernel_arg_address_qualifier address_space(const char *parameter, cl_uint index)
{
    for (cl_uint i = 0; i <= index; i++)
        parameter += strcspn(parameter, "(,") + 1;
    size_t length = strcspn(parameter, ",)");
    static const char *const spaces[] = {"global ", "local ", "constant "};
    cl_uint space = 0;
    while (space < COUNT(spaces) &&
           !memmem(parameter, length, spaces[space], strlen(spaces[space])))
        space++;
    return CL_KERNEL_ARG_ADDRESS_GLOBAL + space;
}

bool kernel_takes_buffer(const char *declaration, cl_uint index)
{
    cl_kernel_arg_address_qualifier space = address_space(declaration, index);
    return space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
}

/* `declaration` starts with the kernel's name. */
static cl_kernel new_kernel(cl_program program, const char *declaration, size_t name_length)
{
    cl_kernel kernel = object_new(KERNEL, sizeof *kernel, program);
    kernel->declaration = declaration;
    kernel->name = object_copy(kernel, declaration, name_length);
    kernel->argument_count = kernel_parameter_count(declaration);
    if (program->ptx)
        kernel->arguments =
            object_allocate(kernel, kernel->argument_count * sizeof *kernel->arguments);
    program->kernel_count++;
    object_on_destroy(kernel, (any_function)forget_kernel, program);
    return kernel;
}

CORE(100, cl_kernel, clCreateKernel, cl_program program, const char *name, cl_int *status)
{
    ENTER_CREATE(program, PROGRAM);
    REQUIRE_CREATE(program_is_built(program), CL_INVALID_PROGRAM_EXECUTABLE);
    REQUIRE_CREATE(name, CL_INVALID_VALUE);
    size_t length;
    const char *found;
    for (size_t i = 0; (found = program_kernel(program, i, &length)); i++)
        if (length == strlen(name) && memcmp(found, name, length) == 0)
            return CREATED(new_kernel(program, found, length));
    return returned(NULL, CL_INVALID_KERNEL_NAME, status);
}

CORE(100, cl_int, clCreateKernelsInProgram, cl_program program, cl_uint capacity,
     cl_kernel *kernels, cl_uint *count)
{
    ENTER(program, PROGRAM);
    REQUIRE(program_is_built(program), CL_INVALID_PROGRAM_EXECUTABLE);
    size_t length;
    REQUIRE(!kernels || !program_kernel(program, capacity, &length), CL_INVALID_VALUE);
    cl_uint made = 0;
    for (const char *found; (found = program_kernel(program, made, &length)); made++)
        if (kernels)
            kernels[made] = new_kernel(program, found, length);
    if (count)
        *count = made;
    return CL_SUCCESS;
}

CORE(210, cl_kernel, clCloneKernel, cl_kernel kernel, cl_int *status)
{
    ENTER_CREATE(kernel, KERNEL);
    cl_kernel clone = new_kernel(kernel->object.parent, kernel->declaration, strlen(kernel->name));
    if (kernel->arguments)
        memcpy(clone->arguments, kernel->arguments,
               kernel->argument_count * sizeof *kernel->arguments);
    return CREATED(clone);
}

REFERENCE_CALLS(CORE, 100, clRetainKernel, clReleaseKernel, KERNEL)

CORE(100, cl_int, clSetKernelArg, cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    ENTER(kernel, KERNEL);
    REQUIRE(index < kernel->argument_count, CL_INVALID_ARG_INDEX);
    return kernel->arguments ? ptx_set_argument(kernel, index, size, value) : CL_SUCCESS;
}

#define SET_ARGUMENT(how, where, call, ...)                                        \
    how(where, cl_int, call, cl_kernel kernel, cl_uint index, __VA_ARGS__)         \
    {                                                                              \
        ENTER(kernel, KERNEL);                                                     \
        return index < kernel->argument_count ? CL_SUCCESS : CL_INVALID_ARG_INDEX; \
    }

SET_ARGUMENT(CORE, 200, clSetKernelArgSVMPointer, const void *pointer)
SET_ARGUMENT(EXTENSION, cl_arm_shared_virtual_memory, clSetKernelArgSVMPointerARM,
             const void *pointer)
SET_ARGUMENT(EXTENSION, cl_intel_unified_shared_memory, clSetKernelArgMemPointerINTEL,
             const void *pointer)
SET_ARGUMENT(EXTENSION, cl_ext_buffer_device_address, clSetKernelArgDevicePointerEXT,
             cl_ulong address)

CORE(100, cl_int, clGetKernelInfo, cl_kernel kernel, cl_kernel_info name, QUERY_PARAMETERS)
{
    ENTER(kernel, KERNEL);
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
        return answer_text(QUERY, kernel->name);
    case CL_KERNEL_NUM_ARGS:
        return ANSWER(cl_uint, kernel->argument_count);
    case CL_KERNEL_REFERENCE_COUNT:
        return ANSWER(cl_uint, kernel->object.references);
    case CL_KERNEL_CONTEXT:
        return ANSWER(cl_context, object_context(kernel));
    case CL_KERNEL_PROGRAM:
        return ANSWER(cl_program, kernel->object.parent);
    default:
        return CL_INVALID_VALUE;
    }
}

/* Only the address space is known. */
CORE(120, cl_int, clGetKernelArgInfo, cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
     QUERY_PARAMETERS)
{
    ENTER(kernel, KERNEL);
    REQUIRE(index < kernel->argument_count, CL_INVALID_ARG_INDEX);
    REQUIRE(name == CL_KERNEL_ARG_ADDRESS_QUALIFIER, CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    return ANSWER(cl_kernel_arg_address_qualifier, address_space(kernel->declaration, index));
}

/* The model of the device that a copy was made for, or NULL for any other kernel. */
static const struct device_model *copy_model(cl_kernel kernel)
{
    cl_program program = kernel->object.parent;
    return program->is_copy ? object_context(program)->devices[0]->model : NULL;
}

static size_t work_group_limit(cl_kernel kernel)
{
    return copy_model(kernel) ? (size_t)copy_model(kernel)->copy_work_group : WORK_GROUP_LIMIT;
}

CORE(100, cl_int, clGetKernelWorkGroupInfo, cl_kernel kernel, cl_device_id device,
     cl_kernel_work_group_info name, QUERY_PARAMETERS)
{
    ENTER(kernel, KERNEL);
    const int64_t *scripted = object_is(device, DEVICE) ? script_answer(device->model, name) : NULL;
    if (scripted && name == CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        return ANSWER(size_t, (size_t)*scripted, 1, 1);
    if (scripted)
        return ANSWER(cl_ulong, (cl_ulong)*scripted);
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
        return ANSWER(size_t, work_group_limit(kernel));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return ANSWER(size_t, 32);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
        return ANSWER(size_t, 0, 0, 0);
    case CL_KERNEL_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, 0);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
        return ANSWER(cl_ulong, copy_model(kernel) ? copy_model(kernel)->copy_private_memory : 0);
    default:
        return CL_INVALID_VALUE;
    }
}

#define SUB_GROUP_INFO(how, where, call)                                          \
    how(where, cl_int, call, cl_kernel kernel, cl_device_id device, cl_uint name, \
        size_t input_size, const void *input, QUERY_PARAMETERS)                   \
    {                                                                             \
        ENTER(kernel, KERNEL);                                                    \
        return ANSWER(size_t, 32);                                                \
    }

SUB_GROUP_INFO(CORE, 210, clGetKernelSubGroupInfo)
SUB_GROUP_INFO(TABLED, cl_khr_subgroups, clGetKernelSubGroupInfoKHR)

static cl_int check_launch(cl_kernel kernel, cl_uint dimensions, const size_t *global)
{
    REQUIRE(object_is(kernel, KERNEL), CL_INVALID_KERNEL);
    REQUIRE(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
    return global ? CL_SUCCESS : CL_INVALID_GLOBAL_WORK_SIZE;
}

/* Older headers lack the slot of the core function, so it is given by number. */
#define SUGGEST_LOCAL_SIZE(call, ...)                                              \
    DEFINE_FUNCTION(cl_int, fake_##call,                                           \
                    (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, \
                     const size_t *offset, const size_t *global, size_t *local),   \
                    .name = #call, __VA_ARGS__)                                    \
    {                                                                              \
        ENTER(queue, QUEUE);                                                       \
        TRY(check_launch(kernel, dimensions, global));                             \
        REQUIRE(local, CL_INVALID_VALUE);                                          \
        for (cl_uint i = 0; i < dimensions; i++)                                   \
            local[i] = global[i] % 8 ? 1 : 8;                                      \
        return CL_SUCCESS;                                                         \
    }

SUGGEST_LOCAL_SIZE(clGetKernelSuggestedLocalWorkSize, .slot = LAST_SLOT, .since = 300)
SUGGEST_LOCAL_SIZE(clGetKernelSuggestedLocalWorkSizeKHR, .slot = NO_SLOT,
                   .extension = "cl_khr_suggested_local_work_size")

int64_t kernel_duration(cl_kernel kernel, cl_device_id device)
{
    const struct device_model *model = device->model;
    for (size_t i = 0; i < model->kernel_time_count; i++)
        if (strcmp(model->kernel_times[i].kernel, kernel->name) == 0)
            return model->kernel_times[i].ns;
    return model->kernel_ns;
}

/* Only a kernel that has PTX computes anything. */
static cl_int compute(cl_kernel kernel, cl_device_id device, size_t group, uint32_t shape,
                      struct command *effects)
{
    if (!kernel->arguments)
        return CL_SUCCESS;
    cl_int status = group > work_group_limit(kernel)
                        ? CL_INVALID_WORK_GROUP_SIZE
                        : ptx_launch(kernel, device->model, shape, effects);
    if (status)
        context_notify("a launch failed");
    return status;
}

CORE(100, cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel,
     cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local,
     EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    TRY(check_launch(kernel, dimensions, global));
    size_t group = 1, size = dimensions * sizeof *global;
    for (cl_uint i = 0; local && i < dimensions; group *= local[i++])
        REQUIRE(local[i] && global[i] % local[i] == 0, CL_INVALID_WORK_GROUP_SIZE);
    uint32_t shape = ptx_digest(ptx_digest(ptx_digest(0, offset, size), global, size), local, size);
    struct command effects = {0};
    TRY(compute(kernel, queue->device, group, shape, &effects));
    return ENQUEUE(CL_COMMAND_NDRANGE_KERNEL, .is_kernel = true, .inside = effects.inside,
                   .fault = effects.fault, .duration = kernel_duration(kernel, queue->device));
}

CORE(100, cl_int, clEnqueueTask, cl_command_queue queue, cl_kernel kernel, EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    REQUIRE(object_is(kernel, KERNEL), CL_INVALID_KERNEL);
    struct command effects = {0};
    TRY(compute(kernel, queue->device, 1, 0, &effects));
    return ENQUEUE(CL_COMMAND_TASK, .is_kernel = true, .inside = effects.inside,
                   .fault = effects.fault, .duration = kernel_duration(kernel, queue->device));
}

CORE(100, cl_int, clEnqueueNativeKernel, cl_command_queue queue, void (*function)(void *),
     void *arguments, size_t arguments_size, cl_uint memory_count, const cl_mem *memories,
     const void **places, EVENT_PARAMETERS)
{
    ENTER(queue, QUEUE);
    REQUIRE(function, CL_INVALID_VALUE);
    function(arguments);
    return ENQUEUE(CL_COMMAND_NATIVE_KERNEL);
}
