/* Making buffers, images and allocations, beside the device's limits. */
#include "cmd/check/causes.h"
#include "common/api/opencl.h"
#include "common/model/image_size.h"

#include <inttypes.h>

/* A field of the note of the context's one device; or else the largest of any device. */
static uint64_t limit_of(const struct failure *failure, const char *key)
{
    uint64_t id = origins_find(failure->origins, ocltrace_arg(failure->call, 0)->number)->device_id;
    uint64_t most = 0;
    EACH_PTR(const struct device, device, failure->walk->catalog->devices)
        if (!id || device->id == id)
            most = MAX(most,
                       ocltrace_number(
                           ocltrace_note_by_id(failure->walk->facts, "device", device->id), key));
    return most;
}

static const char *bad_size(const struct failure *failure)
{
    const struct ocltrace_value *region = failure_value(failure, "create_info");
    uint64_t size = region->count == 2 ? region->numbers[1] : failure_number(failure, "size");
    uint64_t most = limit_of(failure, "max_allocation");
    if (region->count != 2 && !failure_has(failure, "size"))
        return NULL;
    if (!size)
        return "The size is 0.";
    if (!most || size <= most)
        return NULL;
    return words_intern(
        "It asks for %s (%s bytes), and the most that one allocation can have is %s "
        "(%s bytes, CL_DEVICE_MAX_MEM_ALLOC_SIZE).",
        units_bytes(size).text, units_count(size).text, units_bytes(most).text,
        units_count(most).text);
}

static const char *bad_image_size(const struct failure *failure)
{
    uint64_t extent[3];
    unsigned type = image_size_extent(failure->call, extent);
    uint64_t width = limit_of(failure, "max_image_width");
    uint64_t height = limit_of(failure, "max_image_height");
    const char *size = words_intern("The image would be %" PRIu64 "x%" PRIu64 "x%" PRIu64,
                                    extent[0], extent[1], extent[2]);
    if (type && (!extent[0] || !extent[1] || !extent[2]))
        return words_intern("%s, which is empty.", size);
    if (type != CL_MEM_OBJECT_IMAGE2D || !width || (extent[0] <= width && extent[1] <= height))
        return NULL;
    return words_intern("%s, and the most for a 2D image is %" PRIu64 "x%" PRIu64 ".", size, width,
                        height);
}

static const char *bad_flags(const struct failure *failure)
{
    static const struct {
        uint64_t flags;
        const char *names;
    } rivals[] = {
#define RIVALS(a, b) {(a) | (b), #a " and " #b}
        RIVALS(CL_MEM_READ_WRITE, CL_MEM_READ_ONLY),
        RIVALS(CL_MEM_READ_WRITE, CL_MEM_WRITE_ONLY),
        RIVALS(CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY),
        RIVALS(CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR),
        RIVALS(CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR),
        RIVALS(CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY),
        RIVALS(CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY),
        RIVALS(CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_WRITE_ONLY),
#undef RIVALS
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++)
        if ((failure_number(failure, "flags") & rivals[i].flags) == rivals[i].flags)
            return words_intern("%s exclude each other.", rivals[i].names);
    return NULL;
}

static const char *bad_region(const struct failure *failure)
{
    const struct ocltrace_value *region = failure_value(failure, "create_info");
    uint64_t size = failure_origin(failure, "buffer")->size;
    const struct object *buffer = failure_object(failure, "buffer");
    return region->count == 2 && buffer
               ? causes_of_range(buffer->name, size, region->numbers[0], region->numbers[1])
               : NULL;
}

static const char *bad_host_pointer(const struct failure *failure)
{
    bool needs = failure_number(failure, "flags") & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (!failure_has(failure, "host_ptr") || needs == (failure_number(failure, "host_ptr") != 0))
        return NULL;
    return needs ? "The flags ask for a host pointer, and it is NULL."
                 : "A host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR in the flags.";
}

static const char *misaligned(const struct failure *failure)
{
    const struct ocltrace_value *region = failure_value(failure, "create_info");
    uint64_t bytes = limit_of(failure, "base_alignment_bits") / 8;
    if (region->count != 2 || !bytes || region->numbers[0] % bytes == 0 ||
        !failure_origin(failure, "buffer")->device_id)
        return NULL;
    return words_intern("The origin %" PRIu64 " is not a multiple of the %" PRIu64
                        " bytes that this device needs.",
                        region->numbers[0], bytes);
}

const char *causes_of_creation(const struct failure *failure)
{
    const struct ocltrace_function *function = failure->call->function;
    if (function->api_class != CLASS_MEMORY || function->action != ACTION_CREATE)
        return NULL;
    switch (failure->call->status) {
    case CL_SUCCESS: /* it returned NULL, and has no status */
    case CL_INVALID_BUFFER_SIZE:
        return bad_size(failure);
    case CL_INVALID_IMAGE_SIZE:
    case CL_INVALID_IMAGE_DESCRIPTOR:
    case CL_INVALID_OPERATION: /* on PoCL */
        return bad_image_size(failure);
    case CL_INVALID_VALUE:
        return bad_flags(failure) ? bad_flags(failure) : bad_region(failure);
    case CL_INVALID_HOST_PTR:
        return bad_host_pointer(failure);
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
        return misaligned(failure);
    case CL_INVALID_MEM_OBJECT:
        return failure_origin(failure, "buffer")->is_sub_buffer
                   ? "A sub-buffer cannot be made from another sub-buffer."
                   : NULL;
    default:
        return NULL;
    }
}
