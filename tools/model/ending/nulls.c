#include "model/ending/nulls.h"

#include "common/containers/table.h"
#include "common/format/word.h"
#include "trace/containers.h"

enum { MOST_ARGUMENTS = 256, MOST_LAUNCHES = 1 << 16 };

/* The arguments of a kernel object that are NULL, or a pointer's size of zeros. */
struct zeros {
    uint64_t handle, number;
    bool at[MOST_ARGUMENTS];
};

/* The parameters of a kernel's code that have been given memory. */
struct pointers {
    uint64_t kernel_id;
    bool at[MOST_ARGUMENTS];
};

struct launch {
    uint64_t key; /* the node's address */
    const struct graph_node *node;
    struct null_argument argument;
};

struct nulls {
    struct table kernels, pointers;
    GQueue launches; /* oldest first */
    struct table by_node;
    struct sources sources;
};

struct nulls *nulls_new(void)
{
    return NEW(nulls, .kernels = TABLE_OF(struct zeros, handle),
               .pointers = TABLE_OF(struct pointers, kernel_id),
               .by_node = TABLE_OF(struct launch, key));
}

static void free_launch(void *launch)
{
    graph_unref(((struct launch *)launch)->node);
    g_free(launch);
}

void nulls_free(struct nulls *self)
{
    if (!self)
        return;
    table_clear(&self->kernels, g_free);
    table_clear(&self->pointers, g_free);
    table_clear(&self->by_node, NULL);
    g_queue_clear_full(&self->launches, free_launch);
    sources_clear(&self->sources);
    g_free(self);
}

static const struct object *kernel_of(const struct walk *walk, const struct ocltrace_call *call)
{
    const struct object *kernel =
        objects_look_up(walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    return kernel && kernel->type == OBJECT_KERNEL ? kernel : NULL;
}

/* The value comes last: an address, or bytes. */
static bool is_zero(const struct ocltrace_call *call, unsigned pointer_bytes)
{
    unsigned last = call->function->param_count - 1;
    const struct ocltrace_value *value = &call->args[last];
    if (call->function->params[last].style == STYLE_ADDRESS)
        return !value->number;
    return value->pointee == OCLTRACE_NULL ||
           (value->bytes && value->count == pointer_bytes && value->count <= sizeof(uint64_t) &&
            !word_at(value->bytes, value->count));
}

void nulls_take_call(struct nulls *self, const struct walk *walk, const struct ocltrace_call *call)
{
    if (!accesses_sets_argument(walk->accesses, call->function))
        return;
    const struct object *kernel = kernel_of(walk, call);
    uint64_t index = call->args[1].number;
    if (!kernel || index >= MOST_ARGUMENTS)
        return;
    struct zeros *zeros = table_find(&self->kernels, &kernel->handle);
    if (!zeros)
        table_add(&self->kernels, zeros = NEW(zeros, .handle = kernel->handle));
    if (zeros->number != kernel->number)
        *zeros = (struct zeros){kernel->handle, .number = kernel->number};
    zeros->at[index] = is_zero(call, walk->process->pointer_bytes);
}

void nulls_take_gap(struct nulls *self)
{
    table_clear(&self->kernels, g_free);
}

struct null_argument nulls_of_call(struct nulls *self, const struct walk *walk,
                                   const struct ocltrace_call *call)
{
    const struct object *kernel = kernel_of(walk, call);
    const struct zeros *zeros = kernel ? table_find(&self->kernels, &kernel->handle) : NULL;
    if (!zeros || zeros->number != kernel->number || !memchr(zeros->at, true, sizeof zeros->at))
        return (struct null_argument){0};
    const struct parameters *all = sources_parameters(&self->sources, walk->process,
                                                      catalog_kernel(walk->catalog, kernel->id));
    for (unsigned i = 0; all && i < MIN(all->count, MOST_ARGUMENTS); i++)
        if (zeros->at[i] && all->at[i].is_pointer && !all->at[i].is_local && all->at[i].reach)
            return (struct null_argument){true, i, all->at[i].declaration};
    const struct pointers *pointers = all ? NULL : table_find(&self->pointers, &kernel->id);
    for (unsigned i = 0; pointers && i < MOST_ARGUMENTS; i++)
        if (zeros->at[i] && pointers->at[i])
            return (struct null_argument){true, .index = i};
    return (struct null_argument){0};
}

static void learn_pointers(struct nulls *self, const struct walk *walk)
{
    const struct object *kernel = kernel_of(walk, walk->call);
    if (!kernel || !kernel->id)
        return;
    struct pointers *pointers = table_find(&self->pointers, &kernel->id);
    if (!pointers)
        table_add(&self->pointers, pointers = NEW(pointers, .kernel_id = kernel->id));
    const struct array *accesses = accesses_of(walk->accesses, walk->call);
    for (size_t i = 0; i < accesses->count; i++)
        pointers->at[ARRAY_AT(accesses, struct access, i).argument % MOST_ARGUMENTS] = true;
}

void nulls_take_enqueue(struct nulls *self, const struct walk *walk)
{
    for (const struct launch *oldest;
         (oldest = g_queue_peek_head(&self->launches)) &&
         (graph_is_finished(oldest->node) || self->launches.length == MOST_LAUNCHES);)
        free_launch(
            table_take(&self->by_node, &((struct launch *)g_queue_pop_head(&self->launches))->key));
    struct null_argument argument = nulls_of_call(self, walk, walk->call);
    learn_pointers(self, walk);
    if (!argument.is_found)
        return;
    const struct graph_node *node = graph_ref(graph_unfinished(walk->graph)->tail->data);
    struct launch *launch = NEW(launch, (uintptr_t)node, node, argument);
    g_queue_push_tail(&self->launches, launch);
    table_add(&self->by_node, launch);
}

struct null_argument nulls_of_command(const struct nulls *self, const struct graph_node *node)
{
    const struct launch *launch = table_find(&self->by_node, &(uint64_t){(uintptr_t)node});
    return launch ? launch->argument : (struct null_argument){0};
}
