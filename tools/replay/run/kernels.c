#include "replay/run/kernels.h"

#include "common/format/format.h"
#include "replay/launching.h"
#include "replay/specs.h"
#include "trace/string_hash.h"

enum { MOST_ARGUMENTS = 4096 };

struct kernels {
    GHashTable *constants; /* see struct spec_request */
    GHashTable *launches;  /* from an interned name to its count */
};

struct program_state {
    uint64_t id;
    const struct build *build;
    bool differs_by_device;
    GArray *constants;
    struct code_choice code;
    struct pool *pool;
};

struct kernel_state {
    GPtrArray *arguments; /* as the program has set them; NULL where it has not */
    GPtrArray *applied;   /* as the steps have */
    struct launch_argument *pointers, *applied_pointers; /* CL_KERNEL_EXEC_INFO_SVM_PTRS */
    struct code_choice code;
};

void kernels_open(struct recording *self)
{
    self->kernels = POOL_NEW(self->pool, kernels, pool_table(self->pool, NULL, NULL),
                             .launches = pool_table(self->pool, NULL, NULL));
}

static void free_program(void *state)
{
    pool_free(((struct program_state *)state)->pool);
}

static struct resource *add_program(struct recording *self, const struct ocltrace_call *call)
{
    struct resource *context =
        recording_need(self, OBJECT_CONTEXT, ocltrace_arg_by_name(call, "context")->number, call);
    if (!context)
        return NULL;
    struct resource *program = recording_add(self, OBJECT_PROGRAM, context, call->result.number);
    struct pool *pool = pool_new();
    program->state = POOL_NEW(pool, program_state, call->program, .pool = pool,
                              .constants = POOL_ARRAY(pool, struct build_spec_constant));
    program->free_state = free_program;
    return program;
}

static struct resource *program_of(struct recording *self, const struct ocltrace_call *call)
{
    return recording_find(self, OBJECT_PROGRAM, ocltrace_arg_by_name(call, "program")->number);
}

static const struct device *first_device(const struct build *build)
{
    return build->targets->len ? g_array_index(build->targets, struct build_target, 0).device
                               : NULL;
}

static void take_build(struct recording *self, struct resource *program, const struct build *build)
{
    struct program_state *state = program->state;
    if (!build)
        return;
    state->differs_by_device |= state->build && state->build->options != build->options &&
                                first_device(build) &&
                                first_device(build) != first_device(state->build);
    state->build = build;
    if (state->constants->len)
        g_hash_table_insert(self->kernels->constants, (void *)build,
                            POOL_KEEP(self->pool, g_array_copy(state->constants), g_array_unref));
    compose_unmake(self->steps, program);
}

void kernels_take_program(struct recording *self, const struct ocltrace_call *call)
{
    bool creates = call->function->result.style == STYLE_OBJECT;
    if (call->failed && (creates || call->status != CL_BUILD_PROGRAM_FAILURE))
        return;
    struct resource *program = creates ? add_program(self, call) : program_of(self, call);
    if (program)
        take_build(self, program, catalog_build(self->catalog, call->build));
}

void kernels_take_constant(struct recording *self, const struct ocltrace_call *call)
{
    struct resource *program = program_of(self, call);
    const struct ocltrace_value *value = ocltrace_arg_by_name(call, "spec_value");
    struct build_spec_constant constant = {(cl_uint)ocltrace_arg_by_name(call, "spec_id")->number,
                                           .size = value->count};
    if (!program || value->pointee != OCLTRACE_READ || value->count > sizeof constant.value) {
        compose_refuse(self->steps, "the trace lacks a specialisation constant");
        return;
    }
    memcpy(&constant.value, value->bytes, value->count);
    GArray *constants = ((struct program_state *)program->state)->constants;
    for (guint i = constants->len; i-- > 0;)
        if (g_array_index(constants, struct build_spec_constant, i).id == constant.id)
            g_array_remove_index(constants, i);
    g_array_append_val(constants, constant);
}

static bool make_program(struct recording *self, struct resource *program)
{
    struct program_state *state = program->state;
    if (program->is_made)
        return true;
    if (state->differs_by_device)
        return compose_refuse(self->steps,
                              "it builds a program with other options for each device");
    struct spec_answer answer = specs_make(&(struct spec_request){
        self->trace, self->facts, self->catalog, program->context->device, state->id, state->build,
        self->kernels->constants, self->changes, NULL, state->pool});
    if (answer.problem)
        return compose_refuse(self->steps, "%s", answer.problem);
    steps_account(self->steps)->edits += answer.is_edited;
    compose_context(self->steps, program->context);
    struct step *step = compose_step(STEP_BUILD, program->context);
    step->made = program;
    step->code = state->code = answer.code;
    compose_issue(self->steps, step);
    return true;
}

/* A build's note is written before the driver starts, and its call only afterwards. */
void kernels_build_unfinished(struct recording *self)
{
    g_autoptr(GList) all = g_hash_table_get_values(self->handles);
    for (GList *link = all; link; link = link->next) {
        struct resource *program = link->data;
        const struct program_state *state = program->type == OBJECT_PROGRAM ? program->state : NULL;
        const struct build *build =
            state ? catalog_latest_build(catalog_program(self->catalog, state->id), UINT64_MAX)
                  : NULL;
        if (build && build != state->build && build->status == BUILD_UNFINISHED) {
            take_build(self, program, build);
            make_program(self, program);
        }
    }
}

static void free_kernel(void *data)
{
    struct kernel_state *state = data;
    g_ptr_array_unref(state->arguments);
    g_ptr_array_unref(state->applied);
    launching_argument_unref(state->pointers);
    launching_argument_unref(state->applied_pointers);
    g_free(state);
}

static struct kernel_state *add_kernel(struct recording *self, struct resource *program,
                                       uint64_t handle, const char *name)
{
    struct resource *kernel = recording_add(self, OBJECT_KERNEL, program, handle);
    kernel->name = name;
    kernel->free_state = free_kernel;
    return kernel->state = NEW(
               kernel_state,
               g_ptr_array_new_with_free_func((GDestroyNotify)launching_argument_unref),
               .applied = g_ptr_array_new_with_free_func((GDestroyNotify)launching_argument_unref));
}

static void clone_kernel(struct recording *self, const struct ocltrace_call *call)
{
    const struct resource *model =
        recording_need(self, OBJECT_KERNEL, ocltrace_arg_by_role(call, ROLE_KERNEL)->number, call);
    if (!model)
        return;
    const struct kernel_state *from = model->state;
    struct kernel_state *state = add_kernel(self, model->parent, call->result.number, model->name);
    for (guint i = 0; i < from->arguments->len; i++)
        g_ptr_array_add(state->arguments, launching_argument_ref(from->arguments->pdata[i]));
    state->pointers = launching_argument_ref(from->pointers);
}

void kernels_create(struct recording *self, const struct ocltrace_call *call)
{
    if (call->function->role_index[ROLE_KERNEL] >= 0) {
        clone_kernel(self, call);
        return;
    }
    struct resource *program =
        recording_need(self, OBJECT_PROGRAM, ocltrace_arg_by_name(call, "program")->number, call);
    const struct ocltrace_value *list = ocltrace_arg_by_name(call, "kernels");
    const uint64_t *handles = list->count ? list->numbers : &call->result.number;
    size_t count = list->count ? list->count : call->function->result.style == STYLE_OBJECT;
    for (size_t i = 0, made = 0; program && made < count && i < call->extra_count; i++) {
        if (call->extras[i].tag != EXTRA_KERNEL)
            continue;
        const struct kernel *kernel = catalog_kernel(self->catalog, call->extras[i].value);
        if (kernel)
            add_kernel(self, program, handles[made], kernel->name);
        made++;
    }
}

static bool take_pointer(struct recording *self, uint64_t address, struct launch_argument *argument)
{
    argument->resource = recording_pointee(self, address);
    if (!argument->resource)
        return !address || compose_refuse(self->steps, "a kernel takes a pointer to memory that "
                                                       "OpenCL did not allocate (system SVM)");
    argument->kind = LAUNCH_MEMORY;
    argument->offset = address - argument->resource->handle;
    return true;
}

/* Bytes are a handle only if they match that of a live memory object or sampler. */
static bool take_bytes(struct recording *self, const struct ocltrace_call *call,
                       struct launch_argument *argument)
{
    const struct ocltrace_value *value = ocltrace_arg(call, clSetKernelArg_value);
    argument->size = ocltrace_arg(call, clSetKernelArg_size)->number;
    if (value->pointee == OCLTRACE_NULL)
        return true;
    if (value->pointee != OCLTRACE_READ || value->count != argument->size)
        return compose_refuse(self->steps, "the trace lacks the value of a kernel's argument");
    uint64_t handle = 0;
    if (argument->setter == CALL_clSetKernelArg && value->count == self->process->pointer_bytes)
        memcpy(&handle, value->bytes, MIN(value->count, sizeof handle));
    if ((argument->resource = recording_find(self, OBJECT_MEM, handle))) {
        argument->kind = LAUNCH_MEMORY;
    } else if ((argument->resource = recording_find(self, OBJECT_SAMPLER, handle))) {
        argument->kind = LAUNCH_SAMPLER;
    } else {
        argument->kind = LAUNCH_VALUE;
        argument->bytes = (void *)value->bytes;
        recording_find_pointers(self, value->bytes, value->count, 0, &argument->relocations);
    }
    return true;
}

static void put(GPtrArray *list, guint index, struct launch_argument *argument)
{
    if (index >= list->len)
        g_ptr_array_set_size(list, (gint)index + 1);
    launching_argument_unref(list->pdata[index]);
    list->pdata[index] = argument;
}

/* Intel's flags for indirect access go to the driver at once, which makes the kernel early. */
static bool is_indirect_access(uint64_t name)
{
    enum { HOST_ACCESS = 0x4200, USM_POINTERS = 0x4203 };
    return name >= HOST_ACCESS && name <= USM_POINTERS;
}

static bool make_kernel(struct recording *self, struct resource *kernel)
{
    if (kernel->is_made)
        return true;
    if (!kernel->parent->is_made)
        kernel->parent->name = kernel->name;
    if (!make_program(self, kernel->parent))
        return false;
    ((struct kernel_state *)kernel->state)->code =
        ((struct program_state *)kernel->parent->state)->code;
    launching_create_kernel(self->steps, kernel);
    return true;
}

static void take_information(struct recording *self, struct resource *kernel, uint64_t name,
                             struct launch_argument *value)
{
    struct kernel_state *state = kernel->state;
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
        launching_argument_unref(state->pointers);
        state->pointers = launching_argument_ref(value);
    } else if (is_indirect_access(name) && make_kernel(self, kernel)) {
        launching_set(self->steps, kernel, (unsigned)name, value);
    } else if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && value->size && value->bytes &&
               *(const char *)value->bytes) {
        compose_refuse(self->steps, "a kernel may reach any memory of the program (system SVM)");
    }
    launching_argument_unref(value);
}

/* Most programs set all of a kernel's arguments before each launch. */
static bool has_already(const GPtrArray *list, uint64_t index, const struct launch_argument *new)
{
    const struct launch_argument *old = index < list->len ? list->pdata[index] : NULL;
    return old && old->kind == new->kind && old->resource == new->resource &&
           old->offset == new->offset && old->size == new->size && !old->relocations &&
           !new->relocations &&
           (!new->size || new->kind != LAUNCH_VALUE ||
            memcmp(old->bytes, new->bytes, new->size) == 0);
}

void kernels_set(struct recording *self, const struct ocltrace_call *call, enum call_id setter)
{
    struct resource *kernel =
        recording_need(self, OBJECT_KERNEL, ocltrace_arg_by_role(call, ROLE_KERNEL)->number, call);
    uint64_t index = ocltrace_arg(call, clSetKernelArg_index)->number;
    struct launch_argument argument = {LAUNCH_EMPTY, .setter = setter};
    bool takes_bytes = setter == CALL_clSetKernelArg || setter == CALL_clSetKernelExecInfo;
    if (!kernel || (setter != CALL_clSetKernelExecInfo && index >= MOST_ARGUMENTS) ||
        !(takes_bytes
              ? take_bytes(self, call, &argument)
              : take_pointer(self, ocltrace_arg_by_name(call, "pointer")->number, &argument)))
        return;
    GPtrArray *arguments = ((struct kernel_state *)kernel->state)->arguments;
    if (setter == CALL_clSetKernelExecInfo)
        take_information(self, kernel, index, launching_argument_new(argument));
    else if (!has_already(arguments, index, &argument))
        put(arguments, (guint)index, launching_argument_new(argument));
}

/* The call has the program's own size, and its extras any that the driver got instead. */
static void apply_work_group(const struct ocltrace_call *call, struct step *step)
{
    size_t local[3], count = 0;
    for (size_t i = 0; i < call->extra_count && count < G_N_ELEMENTS(local); i++)
        if (call->extras[i].tag == EXTRA_LOCAL_SIZE)
            local[count++] = call->extras[i].value;
    if (!count || step->id != CALL_clEnqueueNDRangeKernel ||
        count != step->operands[clEnqueueNDRangeKernel_work_dim].number)
        return;
    compose_number(step, clEnqueueNDRangeKernel_local_work_size, 0);
    if (local[0])
        compose_bytes(step, clEnqueueNDRangeKernel_local_work_size, local, count * sizeof *local);
}

bool kernels_describe(struct recording *self, const struct ocltrace_call *call, struct step *step)
{
    struct resource *kernel = step->operands[api_find_role(step->id, ROLE_KERNEL)].resource;
    if (!kernel)
        return compose_refuse(self->steps, "%s has no kernel", call->function->name);
    const struct kernel_state *state = kernel->state;
    for (guint i = 0; i < state->arguments->len; i++) {
        const struct launch_argument *argument = state->arguments->pdata[i];
        if (!argument || (argument->resource && argument->resource->has_ended))
            return compose_refuse(self->steps, "%s is launched while its argument %u is %s",
                                  kernel->name, i, argument ? "released" : "not set");
    }
    if (!make_kernel(self, kernel))
        return false;
    apply_work_group(call, step);
    launching_describe(step, kernel, state->code, state->arguments);
    return true;
}

void kernels_count(struct recording *self, struct launch *launch)
{
    GHashTable *launches = self->kernels->launches;
    launch->number = GPOINTER_TO_SIZE(g_hash_table_lookup(launches, launch->name)) + 1;
    g_hash_table_insert(launches, (void *)launch->name, GSIZE_TO_POINTER(launch->number));
}

void kernels_prepare(struct recording *self, const struct launch *launch)
{
    struct kernel_state *state = launch->kernel->state;
    for (guint i = 0; i < launch->argument_count; i++) {
        if (i < state->applied->len && state->applied->pdata[i] == launch->arguments[i])
            continue;
        launching_set(self->steps, launch->kernel, i, launch->arguments[i]);
        put(state->applied, i, launching_argument_ref(launch->arguments[i]));
    }
    if (state->pointers != state->applied_pointers) {
        launching_set(self->steps, launch->kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, state->pointers);
        launching_argument_unref(state->applied_pointers);
        state->applied_pointers = launching_argument_ref(state->pointers);
    }
}
