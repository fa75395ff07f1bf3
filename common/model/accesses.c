#include "common/model/accesses.h"

#include "common/api/opencl.h"
#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/format/word.h"
#include "common/model/image_size.h"

#include <sys/param.h>

enum {
    MOST_ARGUMENTS = 256,
    MOST_VIEWS = 1 << 16, /* any more are taken as storage of their own, to read and to write */
};

struct arguments {
    uint64_t kernel;   /* its handle */
    struct array list; /* of struct access, in order of index */
    uint8_t is_set[MOST_ARGUMENTS / 8];
};

/* Where a function that makes memory has each of these arguments, or -1. */
struct creator {
    const struct ocltrace_function *function;
    int desc, region, parent, flags;
};

struct accesses {
    struct objects *objects;
    unsigned pointer_bytes;
    struct table views; /* the struct access of memory with a parent or one use */
    struct table arguments;
    struct arguments *latest; /* of those, or NULL */
    struct creator creator;   /* of the latest memory */
    struct array found;
    bool sets_argument[OCLTRACE_MAX_FUNCTIONS];
};

struct accesses *accesses_new(struct objects *objects, unsigned pointer_bytes)
{
    struct accesses accesses = {objects, pointer_bytes, TABLE_OF(struct access, object.handle),
                                .arguments = TABLE_OF(struct arguments, kernel)};
    return heap_copy(&accesses, sizeof accesses);
}

static void free_arguments(void *arguments)
{
    if (arguments)
        array_clear(&((struct arguments *)arguments)->list);
    free(arguments);
}

void accesses_free(struct accesses *accesses)
{
    table_clear(&accesses->views, free);
    table_clear(&accesses->arguments, free_arguments);
    array_clear(&accesses->found);
    free(accesses);
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* All that a kernel may do to the object. */
static inline struct access whole(const struct accesses *accesses, const struct object *object)
{
    const struct access *view = table_find(&accesses->views, &object->handle);
    struct memory_id id = {object->type, object->number, object->handle};
    return view ? *view : (struct access){id, id, 0, object->size, .reads = true, .writes = true};
}

static struct object *find_memory(const struct accesses *accesses, uint64_t handle)
{
    struct object *object = objects_look_up(accesses->objects, handle);
    return object && objects_is_memory(object->type) ? object : NULL;
}

static void add_view(struct accesses *accesses, const struct object *object,
                     const struct ocltrace_call *call)
{
    const struct ocltrace_function *function = call->function;
    struct creator *at = &accesses->creator;
    if (at->function != function)
        *at = (struct creator){function, ocltrace_param_index(function, "image_desc"),
                               ocltrace_param_index(function, "create_info"),
                               ocltrace_param_index(function, "buffer"),
                               ocltrace_param_index(function, "flags")};
    const struct ocltrace_value *desc = ocltrace_arg(call, at->desc);
    const struct ocltrace_value *region = ocltrace_arg(call, at->region);
    const struct object *parent =
        find_memory(accesses, desc->count > DESC_MEMORY ? desc->numbers[DESC_MEMORY]
                                                        : ocltrace_arg(call, at->parent)->number);
    uint64_t flags = ocltrace_arg(call, at->flags)->number;
    struct access view = whole(accesses, parent ? parent : object);
    view.object = (struct memory_id){object->type, object->number, object->handle};
    view.reads &= !(flags & CL_MEM_WRITE_ONLY);
    view.writes &= !(flags & CL_MEM_READ_ONLY);
    view.is_host_memory |= (flags & CL_MEM_USE_HOST_PTR) != 0;
    if (region->count == 2) {
        view.offset += region->numbers[0];
        view.size = region->numbers[1];
    }
    if (parent || view.is_host_memory || !view.reads || !view.writes) {
        free(table_take(&accesses->views, &object->handle));
        table_add(&accesses->views, heap_copy(&view, sizeof view));
    }
}

static inline struct object *kernel_of(const struct accesses *accesses,
                                       const struct ocltrace_call *call)
{
    struct object *kernel =
        objects_look_up(accesses->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    return kernel && kernel->type == OBJECT_KERNEL ? kernel : NULL;
}

static struct arguments *arguments_of(const struct accesses *accesses, const struct object *kernel)
{
    if (kernel && accesses->latest && accesses->latest->kernel == kernel->handle)
        return accesses->latest;
    return kernel ? table_find(&accesses->arguments, &kernel->handle) : NULL;
}

static struct arguments *obtain_arguments(struct accesses *accesses, const struct object *kernel)
{
    struct arguments *arguments = arguments_of(accesses, kernel);
    if (!arguments) {
        arguments = heap_copy(&(struct arguments){.kernel = kernel->handle}, sizeof *arguments);
        table_add(&accesses->arguments, arguments);
    }
    return accesses->latest = arguments;
}

bool accesses_is_set(const struct accesses *accesses, const struct object *kernel, unsigned index)
{
    const struct arguments *arguments = arguments_of(accesses, kernel);
    return arguments && index < MOST_ARGUMENTS && isset(arguments->is_set, index);
}

void accesses_created(struct accesses *accesses, const struct object *object,
                      const struct ocltrace_call *call)
{
    if (objects_is_memory(object->type) && accesses->views.count < MOST_VIEWS)
        add_view(accesses, object, call);
    if (object->type != OBJECT_KERNEL)
        return;
    const struct arguments *cloned = arguments_of(accesses, kernel_of(accesses, call));
    if (!cloned || arguments_of(accesses, object))
        return;
    struct arguments *clone = obtain_arguments(accesses, object);
    clone->list = array_copy(&cloned->list, sizeof(struct access));
    memcpy(clone->is_set, cloned->is_set, sizeof clone->is_set);
}

void accesses_forget(struct accesses *accesses, const struct object *object)
{
    accesses->latest = NULL;
    if (object->type == OBJECT_KERNEL)
        free_arguments(table_take(&accesses->arguments, &object->handle));
    else if (objects_is_memory(object->type))
        free(table_take(&accesses->views, &object->handle));
}

bool accesses_wants(struct accesses *accesses, const struct ocltrace_function *function)
{
    bool *sets = &accesses->sets_argument[function->kind];
    return *sets = *sets ||
                   (function->param_count > 2 && starts_with(function->name, "clSetKernelArg"));
}

bool accesses_sets_argument(const struct accesses *accesses,
                            const struct ocltrace_function *function)
{
    return accesses->sets_argument[function->kind];
}

/* The value comes last. Bytes are a handle only if they match memory that was seen created. */
static const struct object *memory_in(const struct accesses *accesses,
                                      const struct ocltrace_call *call)
{
    unsigned last = call->function->param_count - 1;
    const struct ocltrace_value *value = &call->args[last];
    if (call->function->params[last].style == STYLE_ADDRESS)
        return objects_find_allocation(accesses->objects, value->number);
    if (value->count != accesses->pointer_bytes || value->count > sizeof(uint64_t))
        return NULL;
    const struct object *object = find_memory(accesses, word_at(value->bytes, value->count));
    return object && object->creator ? object : NULL;
}

__attribute__((noinline)) static void set_argument(struct accesses *accesses,
                                                   const struct ocltrace_call *call)
{
    struct object *kernel = kernel_of(accesses, call);
    uint64_t index = call->args[1].number;
    if (!kernel || index >= MOST_ARGUMENTS)
        return;
    struct arguments *arguments = obtain_arguments(accesses, kernel);
    struct array *list = &arguments->list;
    arguments->is_set[index / 8] |= (uint8_t)(1U << index % 8);
    size_t place = 0;
    while (place < list->count && ARRAY_AT(list, struct access, place).argument < index)
        place++;
    bool is_listed = place < list->count && ARRAY_AT(list, struct access, place).argument == index;
    const struct object *memory = memory_in(accesses, call);
    if (!memory) {
        if (is_listed)
            array_remove(list, sizeof(struct access), place);
        return;
    }
    if (!is_listed)
        array_extend(list, sizeof(struct access), 1);
    struct access *access = &ARRAY_AT(list, struct access, place);
    if (!is_listed)
        memmove(access + 1, access, (list->count - 1 - place) * sizeof *access);
    *access = whole(accesses, memory);
    access->argument = (unsigned)index;
}

void accesses_update(struct accesses *accesses, const struct ocltrace_event *event)
{
    if (event->kind == OCLTRACE_CALL && !event->call.failed &&
        accesses->sets_argument[event->call.function->kind])
        set_argument(accesses, &event->call);
}

/* What a call does to the memory in one of its arguments. A kernel's limits do not bind it. */
static struct access transfer(const struct accesses *accesses, const struct ocltrace_call *call,
                              unsigned index, const struct object *object)
{
    enum api_action action = call->function->action;
    const char *name = call->function->params[index].name;
    bool is_source = starts_with(name, "src"), is_target = starts_with(name, "dst");
    bool maps = action == ACTION_MAP,
         is_overwritten = is_target || action == ACTION_WRITE || action == ACTION_FILL;
    bool is_only_read = is_source || action == ACTION_READ ||
                        (maps && ocltrace_arg_by_name(call, "flags")->number == CL_MAP_READ);
    struct access access = whole(accesses, object);
    access.argument = index;
    access.reads = !is_overwritten;
    access.writes = !is_only_read;
    uint64_t size = ocltrace_arg_by_role(call, ROLE_BYTES)->number;
    if (!size)
        return access;
    const char *offset = is_source ? "src_offset" : is_target ? "dst_offset" : "offset";
    access.offset += objects_is_memory(object->type) ? ocltrace_arg_by_name(call, offset)->number
                                                     : call->args[index].number - object->handle;
    access.size = size;
    access.is_exact = is_overwritten || is_only_read;
    return access;
}

const struct array *accesses_of(struct accesses *accesses, const struct ocltrace_call *call)
{
    const struct arguments *arguments = arguments_of(accesses, kernel_of(accesses, call));
    if (arguments)
        return &arguments->list;
    accesses->found.count = 0;
    for (unsigned i = 0; i < call->function->param_count; i++) {
        const struct ocltrace_param *param = &call->function->params[i];
        const struct ocltrace_value *value = &call->args[i];
        if (param->style != STYLE_ADDRESS && (param->style != STYLE_OBJECT || param->out))
            continue;
        for (size_t element = 0; element < MAX(value->count, 1); element++) {
            uint64_t handle = element ? value->numbers[element] : value->number;
            const struct object *object = param->style == STYLE_ADDRESS
                                              ? objects_find_allocation(accesses->objects, handle)
                                              : find_memory(accesses, handle);
            if (object)
                ARRAY_ADD(&accesses->found, struct access) = transfer(accesses, call, i, object);
        }
    }
    return &accesses->found;
}

bool accesses_copies_host_memory(const struct ocltrace_call *call)
{
    return ocltrace_arg_by_name(call, "flags")->number & CL_MEM_COPY_HOST_PTR;
}
