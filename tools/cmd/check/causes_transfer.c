/* Transfers, enqueued or added to a command buffer, beside the memory that they are given. */
#include "cmd/check/causes.h"
#include "common/api/opencl.h"

#include <inttypes.h>

/* The names that a call has for one side of a transfer. */
static const struct side {
    const char *buffer, *offset, *corner, *row_pitch, *slice_pitch, *image, *origin;
} sides[] = {
    {"buffer", "offset", "buffer_origin", "buffer_row_pitch", "buffer_slice_pitch", "image",
     "origin"},
    {"src_buffer", "src_offset", "src_origin", "src_row_pitch", "src_slice_pitch", "src_image",
     "src_origin"},
    {"dst_buffer", "dst_offset", "dst_origin", "dst_row_pitch", "dst_slice_pitch", "dst_image",
     "dst_origin"},
};

const char *causes_of_range(const char *name, uint64_t room, uint64_t offset, uint64_t size)
{
    if (!room || (size <= room && offset <= room - size))
        return NULL;
    return words_intern("%s bytes from offset %s reach outside %s, which has %s.",
                        units_count(size).text, units_count(offset).text, name,
                        units_count(room).text);
}

static const char *bad_rectangle(const struct failure *failure, const struct side *side,
                                 const char *name, uint64_t room)
{
    const struct ocltrace_value *corner = failure_value(failure, side->corner);
    const uint64_t *region = failure_value(failure, "region")->numbers;
    uint64_t row = failure_number(failure, side->row_pitch);
    uint64_t slice = failure_number(failure, side->slice_pitch);
    if (row && row < region[0])
        return words_intern("`%s` is %" PRIu64 ", which is less than a row's %" PRIu64 " bytes.",
                            side->row_pitch, row, region[0]);
    row = row ? row : region[0];
    slice = slice ? slice : row * region[1];
    if (corner->count != 3)
        return NULL;
    const uint64_t *at = corner->numbers;
    return causes_of_range(name, room, at[2] * slice + at[1] * row + at[0],
                           (region[2] - 1) * slice + (region[1] - 1) * row + region[0]);
}

static const char *outside_buffer(const struct failure *failure, const struct side *side)
{
    const struct object *buffer = failure_object(failure, side->buffer);
    if (!buffer || buffer->type != OBJECT_BUFFER)
        return NULL;
    uint64_t room = buffer->size ? buffer->size : failure_origin(failure, side->buffer)->size;
    if (failure_has(failure, side->row_pitch) && failure_value(failure, "region")->count == 3)
        return bad_rectangle(failure, side, buffer->name, room);
    return failure_has(failure, "size")
               ? causes_of_range(buffer->name, room, failure_number(failure, side->offset),
                                 failure_number(failure, "size"))
               : NULL;
}

static const char *outside_image(const struct failure *failure, const struct side *side)
{
    const struct object *image = failure_object(failure, side->image);
    const uint64_t *extent = failure_origin(failure, side->image)->extent;
    const struct ocltrace_value *origin = failure_value(failure, side->origin);
    const struct ocltrace_value *region = failure_value(failure, "region");
    for (size_t i = 0; image && extent[0] && origin->count == 3 && region->count == 3 && i < 3; i++)
        if (region->numbers[i] > extent[i] || origin->numbers[i] > extent[i] - region->numbers[i])
            return words_intern("In dimension %zu, a region of %" PRIu64 " from %" PRIu64
                                " reaches outside %s, which is %" PRIu64 "x%" PRIu64 "x%" PRIu64
                                ".",
                                i, region->numbers[i], origin->numbers[i], image->name, extent[0],
                                extent[1], extent[2]);
    return NULL;
}

static const char *bad_pattern(const struct failure *failure)
{
    uint64_t width = failure_number(failure, "pattern_size");
    if (!failure_has(failure, "pattern_size"))
        return NULL;
    if (!width || width & (width - 1))
        return words_intern("The pattern has %" PRIu64 " bytes, which is no power of two.", width);
    if ((failure_number(failure, "offset") | failure_number(failure, "size")) % width)
        return words_intern(
            "The offset and the size must be multiples of the pattern's %" PRIu64 " bytes.", width);
    return NULL;
}

/* No transfer can do without any of these. */
static const char *missing(const struct failure *failure)
{
    static const char *const names[] = {"ptr",        "pointer",    "src",           "dst",
                                        "pattern",    "fill_color", "region",        "origin",
                                        "src_origin", "dst_origin", "buffer_origin", "host_origin"};
    const struct ocltrace_value *region = failure_value(failure, "region");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (failure_has(failure, names[i]) && !failure_number(failure, names[i]) &&
            failure_value(failure, names[i])->pointee == OCLTRACE_NULL)
            return words_intern("`%s` is NULL.", names[i]);
    for (size_t i = 0; i < region->count; i++)
        if (!region->numbers[i])
            return words_intern("`region[%zu]` is 0. A dimension that is not used takes 1.", i);
    return NULL;
}

static const char *bad_value(const struct failure *failure)
{
    const char *cause = missing(failure);
    for (size_t i = 0; !cause && i < G_N_ELEMENTS(sides); i++)
        if (!(cause = outside_buffer(failure, &sides[i])))
            cause = outside_image(failure, &sides[i]);
    if (!cause && failure_has(failure, "size") && !failure_number(failure, "size") &&
        failure->call->function->action == ACTION_MAP)
        return "The size is 0.";
    return cause ? cause : bad_pattern(failure);
}

static const char *forbidden(const struct failure *failure)
{
    const char *name = failure_has(failure, "image") ? "image" : "buffer";
    const struct object *memory = failure_object(failure, name);
    enum api_action action = failure->call->function->action;
    uint64_t flags = failure_origin(failure, name)->flags;
    uint64_t mapping = action == ACTION_MAP ? failure_number(failure, "flags") : 0;
    bool reads = action == ACTION_READ || mapping & CL_MAP_READ;
    bool writes = action == ACTION_WRITE || mapping & ~(uint64_t)CL_MAP_READ;
    const char *flag = flags & CL_MEM_HOST_NO_ACCESS && (reads || writes) ? "NO_ACCESS"
                       : flags & CL_MEM_HOST_READ_ONLY && writes          ? "READ_ONLY"
                       : flags & CL_MEM_HOST_WRITE_ONLY && reads          ? "WRITE_ONLY"
                                                                          : NULL;
    return flag && memory ? words_intern("%s has the flag CL_MEM_HOST_%s.", memory->name, flag)
                          : NULL;
}

const char *causes_of_transfer(const struct failure *failure)
{
    const struct ocltrace_function *function = failure->call->function;
    if (function->api_class != CLASS_TRANSFER && function->action != ACTION_RECORD)
        return NULL;
    /* Intel's runtime calls a forbidden map an invalid value. */
    int32_t status = failure->call->status;
    const char *cause = status == CL_INVALID_VALUE ? bad_value(failure) : NULL;
    return !cause && (status == CL_INVALID_VALUE || status == CL_INVALID_OPERATION)
               ? forbidden(failure)
               : cause;
}
