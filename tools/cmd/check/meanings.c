#include "cmd/check/meanings.h"

#include "common/api/opencl.h"
#include "output/units.h"
#include "output/words.h"

#include <inttypes.h>

static const struct {
    int32_t status;
    const char *functions, *sentence;
} meanings[] = {
#define MEANS(...) {__VA_ARGS__},
#include "cmd/check/meanings.def"
#undef MEANS
};

const char *meanings_of_status(const char *function, int32_t status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(meanings); i++)
        if (meanings[i].status == status && g_pattern_match_simple(meanings[i].functions, function))
            return meanings[i].sentence;
    return NULL;
}

static const struct object *argument(const struct walk *walk, const struct ocltrace_call *call,
                                     const char *name)
{
    return objects_look_up(walk->objects, ocltrace_arg_by_name(call, name)->number);
}

/* The kernel's own limit is known only once it has been launched. */
static uint64_t most_work_items(const struct walk *walk, const struct ocltrace_call *call)
{
    const struct object *queue = argument(walk, call, "queue");
    const struct object *object = argument(walk, call, "kernel");
    const struct device *device = queue ? catalog_device(walk->catalog, queue->id) : NULL;
    const struct kernel *kernel = object ? catalog_kernel(walk->catalog, object->id) : NULL;
    const struct kernel_use *use = kernel && device ? catalog_kernel_use(kernel, device) : NULL;
    return use && use->max_work_group ? use->max_work_group : device ? device->max_work_group : 0;
}

static const char *bad_work_group(const struct walk *walk, const struct ocltrace_call *call)
{
    const struct ocltrace_value *global = ocltrace_arg_by_role(call, ROLE_GLOBAL_SIZE);
    const struct ocltrace_value *local = ocltrace_arg_by_role(call, ROLE_LOCAL_SIZE);
    size_t dimensions = MIN(global->count, local->count);
    uint64_t items = 1, most = most_work_items(walk, call);
    for (size_t i = 0; i < dimensions; i++)
        items *= local->numbers[i];
    if (most && items > most)
        return words_intern("A work-group of %s items is more than the %s that this kernel can "
                            "have on this device.",
                            units_count(items).text, units_count(most).text);
    for (size_t i = 0; i < dimensions; i++)
        if (local->numbers[i] && global->numbers[i] % local->numbers[i])
            return words_intern("In dimension %zu, the local size %" PRIu64 " does not divide the "
                                "global size %" PRIu64 ". Round the global size up, and have the "
                                "kernel skip the extra items.",
                                i, local->numbers[i], global->numbers[i]);
    return NULL;
}

static const char *bad_range(const struct walk *walk, const struct ocltrace_call *call)
{
    const struct object *buffer = argument(walk, call, "buffer");
    uint64_t offset = ocltrace_arg_by_name(call, "offset")->number;
    uint64_t size = ocltrace_arg_by_role(call, ROLE_BYTES)->number;
    if (!buffer || !buffer->size || (size <= buffer->size && offset <= buffer->size - size))
        return NULL;
    return words_intern("%s bytes from offset %s reach outside %s, which has %s.",
                        units_count(size).text, units_count(offset).text, buffer->name,
                        units_count(buffer->size).text);
}

static const char *cause_in_numbers(const struct walk *walk, const struct ocltrace_call *call)
{
    if (call->status == CL_INVALID_WORK_GROUP_SIZE)
        return bad_work_group(walk, call);
    if (call->status == CL_INVALID_VALUE && call->function->api_class == CLASS_TRANSFER)
        return bad_range(walk, call);
    if (call->status == CL_INVALID_BUFFER_SIZE && call->function->role_index[ROLE_BYTES] >= 0 &&
        !ocltrace_arg_by_role(call, ROLE_BYTES)->number)
        return "The size is 0.";
    if (call->status == CL_MEM_OBJECT_ALLOCATION_FAILURE)
        return words_intern("%s The program held %s at the time.",
                            meanings_of_status(call->function->name, call->status),
                            units_bytes(walk->memory_bytes).text);
    return NULL;
}

const char *meanings_of_call(const struct walk *walk, const struct ocltrace_call *call)
{
    if (call->altered)
        return "One of ocltrace's own settings changed this call.";
    const char *cause = cause_in_numbers(walk, call);
    return cause ? cause : meanings_of_status(call->function->name, call->status);
}
