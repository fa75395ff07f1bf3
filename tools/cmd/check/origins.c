#include "cmd/check/origins.h"

#include "common/api/opencl.h"
#include "common/model/image_size.h"
#include "trace/containers.h"

enum { MOST_ORIGINS = 1 << 16 };

static const uint64_t HOST_FLAGS =
    CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

GHashTable *origins_new(void)
{
    return g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
}

const struct origin *origins_find(GHashTable *origins, uint64_t handle)
{
    static const struct origin unknown;
    const struct origin *origin = g_hash_table_lookup(origins, &handle);
    return origin ? origin : &unknown;
}

void origins_add(GHashTable *origins, struct objects *objects, const struct object *object,
                 const struct ocltrace_call *call)
{
    if (object->type == OBJECT_EVENT || g_hash_table_size(origins) == MOST_ORIGINS)
        return;
    /* Each is made from its first argument: a context, a program, a kernel or a buffer. */
    const struct origin *parent = origins_find(origins, ocltrace_arg(call, 0)->number);
    struct origin origin = {object->handle, parent->context, parent->device_id,
                            .size = object->size};
    if (object->type == OBJECT_CONTEXT) {
        const struct ocltrace_value *devices = ocltrace_arg_by_name(call, "devices");
        const struct object *device = objects_look_up(objects, devices->number);
        origin.context = object->number;
        origin.device_id = devices->count == 1 && device ? device->id : 0;
    } else if (objects_is_memory(object->type)) {
        const struct ocltrace_value *region = ocltrace_arg_by_name(call, "create_info");
        origin.flags = ocltrace_arg_by_name(call, "flags")->number;
        origin.flags |= origin.flags & HOST_FLAGS ? 0 : parent->flags & HOST_FLAGS;
        origin.is_sub_buffer = region->count == 2;
        origin.size = origin.is_sub_buffer ? region->numbers[1] : origin.size;
        if (object->type == OBJECT_IMAGE)
            image_size_extent(call, origin.extent);
    }
    g_hash_table_add(origins, g_memdup2(&origin, sizeof origin));
}

void origins_remove(GHashTable *origins, const struct object *object)
{
    if (object->type != OBJECT_EVENT)
        g_hash_table_remove(origins, &object->handle);
}
