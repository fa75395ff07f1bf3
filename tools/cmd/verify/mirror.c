#include "cmd/verify/mirror.h"

#include "model/pool.h"
#include "replay/building.h"
#include "trace/containers.h"
#include "values/traits.h"

static const char prelude[] =
    "#define get_global_id(d) "
    "(2 * get_global_offset(d) + get_global_size(d) - 1 - get_global_id(d))\n"
    "#define get_group_id(d) (get_num_groups(d) - 1 - get_group_id(d))\n"
    "#define get_local_id(d) (get_local_size(d) - 1 - get_local_id(d))\n"
    "#line 1\n";

struct mirror {
    const struct pass *pass;
    /* By the slot of the original; the mirror itself if the build failed. */
    GPtrArray *programs[MIRROR_WAYS];
};

struct mirror *mirror_new(const struct pass *pass)
{
    struct mirror *self = NEW(mirror, .pass = pass);
    for (int way = 0; way < MIRROR_WAYS; way++)
        self->programs[way] = g_ptr_array_new();
    return self;
}

void mirror_follow(struct mirror *self, const struct step *step)
{
    if (!step->ended || step->ended->type != OBJECT_PROGRAM)
        return;
    for (int way = 0; way < MIRROR_WAYS; way++) {
        void *program = g_steal_pointer(pass_slot(self->programs[way], step->ended));
        if (program && program != self)
            PLAYER_CL(self->pass->player, step->ended, clReleaseProgram)(program);
    }
}

static char *without_fast_math(const char *options)
{
    GString *text = g_string_new(options);
    g_string_replace(text, "-cl-fast-relaxed-math", "", 0);
    g_string_replace(text, "-cl-unsafe-math-optimizations", "", 0);
    return g_string_free(text, FALSE);
}

static struct build_spec *altered(struct pool *pool, const struct build_spec *spec,
                                  enum mirror_way way)
{
    struct build_spec *copy = POOL_COPY(pool, spec);
    if (way != MIRROR_REVERSED)
        copy->options = pool_keep(pool, without_fast_math(spec->options), g_free);
    if (spec->origin == BUILD_SPEC_SOURCE) {
        copy->code = pool_keep(
            pool, g_strconcat(way == MIRROR_STRICT ? "" : prelude, spec->code, NULL), g_free);
        copy->size = strlen(copy->code);
        return copy;
    }
    copy->parts = pool_keep(pool, g_new(struct build_spec *, spec->part_count), g_free);
    for (size_t i = 0; i < spec->part_count; i++)
        copy->parts[i] = altered(pool, spec->parts[i], way);
    return copy;
}

static cl_program program_of(struct mirror *self, const struct launch *launch, enum mirror_way way)
{
    struct resource *original = launch->kernel->parent;
    void **slot = pass_slot(self->programs[way], original);
    if (!*slot) {
        g_autoptr(pool_owner) pool = pool_new();
        const struct build_spec *source = launch->code.source_spec ?: launch->code.spec;
        struct step build = {
            STEP_BUILD, original->context, original,
            .code = {altered(pool, source, way), .directory = launch->code.directory}};
        *slot = (void *)building_build(self->pass->player, &build) ?: self;
    }
    return *slot == self ? NULL : *slot;
}

/* The work-groups must come out the same, and all of one size. */
static bool is_reversible(const struct launch *launch, unsigned traits)
{
    for (unsigned i = 0; launch->local[0] && i < launch->dimensions; i++)
        if (!launch->local[i] || launch->global[i] % launch->local[i])
            return false;
    return !(traits & (TRAIT_NO_SOURCE | TRAIT_LANES | (launch->local[0] ? 0 : TRAIT_GROUPS)));
}

static bool set_argument(struct player *player, const struct launch *launch, cl_kernel kernel,
                         cl_uint index)
{
    const struct target *target = player_target(player, launch->kernel);
    const struct launch_argument *argument = launch->arguments[index];
    char *handle = argument->resource ? player_handle(player, argument->resource) : NULL;
    if (argument->setter == CALL_clSetKernelArg)
        return !TARGET_CL(target, clSetKernelArg)(kernel, index,
                                                  handle ? sizeof handle : argument->size,
                                                  handle ? &handle : argument->bytes);
    clSetKernelArgSVMPointer_call *set =
        (clSetKernelArgSVMPointer_call *)target->functions[argument->setter];
    return set && !set(kernel, index, handle ? handle + argument->offset : NULL);
}

static bool launch_as(struct player *player, const struct step *step, cl_program program)
{
    const struct launch *launch = step->launch;
    cl_kernel kernel =
        PLAYER_CL(player, launch->kernel, clCreateKernel)(program, launch->name, NULL);
    bool is_ready = kernel;
    for (cl_uint i = 0; is_ready && i < launch->argument_count; i++)
        is_ready = set_argument(player, launch, kernel, i);
    struct binding *binding = player_binding(player, launch->kernel);
    void *own = binding->handle;
    binding->handle = kernel;
    bool has_run = is_ready && player_run(player, step);
    binding->handle = own;
    if (kernel)
        PLAYER_CL(player, launch->kernel, clReleaseKernel)(kernel);
    return has_run;
}

bool mirror_run(struct mirror *self, const struct step *step, enum mirror_way way)
{
    struct player *player = self->pass->player;
    if (!is_reversible(step->launch, self->pass->signature->traits))
        return false;
    player->options.keeps_going = true;
    cl_program program = program_of(self, step->launch, way);
    bool has_run = program && launch_as(player, step, program);
    player->options.keeps_going = false;
    return has_run;
}
