#include "model/accesses.h"

#include "common/api/opencl.h"
#include "trace/number_hash.h"

enum {
    MOST_ARGUMENTS = 256,
    MOST_VIEWS = 1 << 16, /* any more are taken as storage of their own, to read and to write */
    DESC_MEMORY = 9,      /* the index of mem_object in cl_image_desc */
};

struct accesses {
    struct objects *objects;
    unsigned pointer_bytes;
    GHashTable *views;     /* by handle, the struct access of memory with a parent or one use */
    GHashTable *arguments; /* by kernel, its struct access in order of index */
    GArray *found;
    bool sets_argument[OCLTRACE_MAX_FUNCTIONS];
};

struct accesses *accesses_new(struct objects *objects, unsigned pointer_bytes)
{
    struct accesses *accesses = g_new(struct accesses, 1);
    *accesses = (struct accesses){
        objects, pointer_bytes, g_hash_table_new_full(number_hash, g_int64_equal, NULL, g_free),
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .found = g_array_new(FALSE, FALSE, sizeof(struct access))};
    return accesses;
}

void accesses_free(struct accesses *accesses)
{
    g_hash_table_unref(accesses->views);
    g_hash_table_unref(accesses->arguments);
    g_array_unref(accesses->found);
    g_free(accesses);
}

/* All that a kernel may do to the object. */
static struct access whole(const struct accesses *accesses, const struct object *object)
{
    const struct access *view = g_hash_table_lookup(accesses->views, &object->handle);
    struct memory_id id = {object->type, object->number, object->handle};
    return view ? *view : (struct access){id, id, 0, object->size, .reads = true, .writes = true};
}

static struct object *find_memory(const struct accesses *accesses, uint64_t handle)
{
    struct object *object = objects_find(accesses->objects, handle);
    return object && objects_is_memory(object->type) ? object : NULL;
}

static void add_view(struct accesses *accesses, const struct object *object,
                     const struct ocltrace_call *call)
{
    const struct ocltrace_value *desc = ocltrace_arg_by_name(call, "image_desc");
    const struct ocltrace_value *region = ocltrace_arg_by_name(call, "create_info");
    const struct object *parent = find_memory(
        accesses, desc->count > DESC_MEMORY ? desc->numbers[DESC_MEMORY]
                                            : ocltrace_arg_by_name(call, "buffer")->number);
    uint64_t flags = ocltrace_arg_by_name(call, "flags")->number;
    struct access view = whole(accesses, parent ? parent : object);
    view.object = (struct memory_id){object->type, object->number, object->handle};
    view.reads &= !(flags & CL_MEM_WRITE_ONLY);
    view.writes &= !(flags & CL_MEM_READ_ONLY);
    if (region->count == 2) {
        view.offset += region->numbers[0];
        view.size = region->numbers[1];
    }
    if (parent || !view.reads || !view.writes) {
        struct access *kept = g_memdup2(&view, sizeof view);
        g_hash_table_replace(accesses->views, &kept->object.handle, kept);
    }
}

static struct object *kernel_of(const struct accesses *accesses, const struct ocltrace_call *call)
{
    struct object *kernel =
        objects_find(accesses->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    return kernel && kernel->type == OBJECT_KERNEL ? kernel : NULL;
}

void accesses_created(struct accesses *accesses, const struct object *object,
                      const struct ocltrace_call *call)
{
    if (objects_is_memory(object->type) && g_hash_table_size(accesses->views) < MOST_VIEWS)
        add_view(accesses, object, call);
    if (object->type != OBJECT_KERNEL)
        return;
    GArray *cloned = g_hash_table_lookup(accesses->arguments, kernel_of(accesses, call));
    if (cloned)
        g_hash_table_insert(accesses->arguments, (void *)object, g_array_copy(cloned));
}

void accesses_forget(struct accesses *accesses, const struct object *object)
{
    if (object->type == OBJECT_KERNEL)
        g_hash_table_remove(accesses->arguments, object);
    else if (objects_is_memory(object->type))
        g_hash_table_remove(accesses->views, &object->handle);
}

bool accesses_wants(struct accesses *accesses, const struct ocltrace_function *function)
{
    return accesses->sets_argument[function->kind] =
               function->param_count > 2 && g_str_has_prefix(function->name, "clSetKernelArg");
}

/* The value comes last. Bytes are a handle only if they match memory that was seen created. */
static const struct object *memory_in(const struct accesses *accesses,
                                      const struct ocltrace_call *call)
{
    unsigned last = call->function->param_count - 1;
    const struct ocltrace_value *value = &call->args[last];
    if (call->function->params[last].style == STYLE_ADDRESS)
        return objects_find_allocation(accesses->objects, value->number);
    uint64_t handle = 0;
    if (value->count != accesses->pointer_bytes || value->count > sizeof handle)
        return NULL;
    memcpy(&handle, value->bytes, value->count);
    const struct object *object = find_memory(accesses, GUINT64_FROM_LE(handle));
    return object && object->creator ? object : NULL;
}

void accesses_update(struct accesses *accesses, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    if (event->kind != OCLTRACE_CALL || call->failed ||
        !accesses->sets_argument[call->function->kind])
        return;
    struct object *kernel = kernel_of(accesses, call);
    uint64_t index = call->args[1].number;
    if (!kernel || index >= MOST_ARGUMENTS)
        return;
    GArray *list = g_hash_table_lookup(accesses->arguments, kernel);
    if (!list) {
        list = g_array_new(FALSE, FALSE, sizeof(struct access));
        g_hash_table_insert(accesses->arguments, kernel, list);
    }
    guint place = 0;
    while (place < list->len && g_array_index(list, struct access, place).argument < index)
        place++;
    if (place < list->len && g_array_index(list, struct access, place).argument == index)
        g_array_remove_index(list, place);
    const struct object *memory = memory_in(accesses, call);
    if (memory) {
        struct access access = whole(accesses, memory);
        access.argument = (unsigned)index;
        g_array_insert_val(list, place, access);
    }
}

/* What a call does to the memory in one of its arguments. A kernel's limits do not bind it. */
static struct access transfer(const struct accesses *accesses, const struct ocltrace_call *call,
                              unsigned index, const struct object *object)
{
    enum api_action action = call->function->action;
    const char *name = call->function->params[index].name;
    bool is_source = g_str_has_prefix(name, "src"), is_target = g_str_has_prefix(name, "dst");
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

const GArray *accesses_of(struct accesses *accesses, const struct ocltrace_call *call)
{
    const GArray *arguments = g_hash_table_lookup(accesses->arguments, kernel_of(accesses, call));
    if (arguments)
        return arguments;
    g_array_set_size(accesses->found, 0);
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
                g_array_append_vals(accesses->found,
                                    (struct access[]){transfer(accesses, call, i, object)}, 1);
        }
    }
    return accesses->found;
}
