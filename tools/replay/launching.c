#include "replay/launching.h"

struct launch_argument *launching_argument_new(struct launch_argument model)
{
    model.bytes = model.bytes ? g_memdup2(model.bytes, model.size) : NULL;
    compose_remember(model.resource);
    return g_rc_box_dup(sizeof model, &model);
}

struct launch_argument *launching_argument_ref(struct launch_argument *argument)
{
    return argument ? g_rc_box_acquire(argument) : NULL;
}

static void clear(void *data)
{
    struct launch_argument *argument = data;
    g_free(argument->bytes);
    compose_forget(argument->resource);
    if (argument->relocations)
        g_array_unref(argument->relocations);
}

void launching_argument_unref(struct launch_argument *argument)
{
    if (argument)
        g_rc_box_release_full(argument, clear);
}

void launching_create_kernel(struct steps *steps, struct resource *kernel)
{
    struct step *step = compose_call(CALL_clCreateKernel, kernel->context);
    compose_handle(step, clCreateKernel_program, kernel->parent, 0);
    compose_bytes(step, clCreateKernel_name, kernel->name, strlen(kernel->name) + 1);
    step->made = kernel;
    compose_issue(steps, step);
}

/* clSetKernelExecInfo takes the same arguments as clSetKernelArg, with a name for the index. */
void launching_set(struct steps *steps, struct resource *kernel, unsigned index,
                   const struct launch_argument *argument)
{
    const struct api_function *function = &api_functions[argument->setter];
    int value = (int)function->arg_count - 1;
    bool takes_address = function->args[value].layout.style == STYLE_ADDRESS;
    struct step *step = compose_call(argument->setter, kernel->context);
    compose_handle(step, clSetKernelArg_kernel, kernel, 0);
    compose_number(step, clSetKernelArg_index, index);
    if (!takes_address)
        compose_number(step, clSetKernelArg_size,
                       argument->resource ? sizeof(void *) : argument->size);
    if (argument->resource)
        compose_handle(step, value, argument->resource, argument->offset);
    else if (argument->bytes)
        compose_bytes(step, value, argument->bytes, argument->size);
    if (argument->resource && !takes_address)
        step->operands[value].kind = OPERAND_HANDLE_AT;
    if (argument->relocations)
        COMPOSE_OWN(step, step->relocations = g_array_ref(argument->relocations), g_array_unref);
    compose_issue(steps, step);
}

static unsigned take_sizes(const struct step *step, enum api_role role, size_t sizes[3])
{
    int index = api_find_role(step->id, role);
    if (index < 0 || step->operands[index].kind != OPERAND_BYTES)
        return 0;
    size_t size = MIN(step->operands[index].size, 3 * sizeof *sizes);
    if (size)
        memcpy(sizes, step->operands[index].bytes, size);
    return (unsigned)(size / sizeof *sizes);
}

static void keep_argument(struct step *step, struct launch_argument *argument)
{
    COMPOSE_OWN(step, launching_argument_ref(argument), launching_argument_unref);
    if (argument->resource)
        compose_keep(step, argument->resource);
    if (!argument->relocations)
        return;
    step->launch->may_follow_pointers = true;
    EACH_VAL(const struct relocation, one, argument->relocations)
        if (!one->allocation->has_ended)
            compose_keep(step, one->allocation);
}

void launching_describe(struct step *step, struct resource *kernel, struct code_choice code,
                        const GPtrArray *arguments)
{
    struct launch *launch = step->launch = compose_space(step, NULL, sizeof *launch);
    launch->kernel = kernel;
    launch->name = kernel->name;
    launch->code = code;
    launch->argument_count = arguments->len;
    launch->arguments = compose_space(step, arguments->pdata, arguments->len * sizeof(void *));
    take_sizes(step, ROLE_GLOBAL_OFFSET, launch->offset);
    take_sizes(step, ROLE_LOCAL_SIZE, launch->local);
    launch->dimensions = take_sizes(step, ROLE_GLOBAL_SIZE, launch->global);
    if (step->id == CALL_clEnqueueTask)
        launch->global[0] = launch->local[0] = launch->dimensions = 1;
    EACH_PTR(struct launch_argument, argument, arguments)
        keep_argument(step, argument);
}
