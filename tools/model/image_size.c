#include "model/image_size.h"

#include "common/api/opencl.h"

#include <glib.h>

/* The members of cl_image_desc. */
enum { DESC_TYPE, DESC_WIDTH, DESC_HEIGHT, DESC_DEPTH, DESC_LAYERS, DESC_MEMORY = 9, DESC_COUNT };

static uint64_t channel_count(uint64_t order)
{
    switch (order) {
    case CL_RG:
    case CL_RA:
    case CL_Rx:
        return 2;
    case CL_RGB:
    case CL_sRGB:
    case CL_RGx:
        return 3;
    case CL_RGBA:
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
    case CL_RGBx:
    case CL_sRGBA:
    case CL_sBGRA:
    case CL_sRGBx:
        return 4;
    default:
        return 1;
    }
}

static uint64_t pixel_size(uint64_t order, uint64_t type)
{
    switch (type) {
    case CL_UNORM_SHORT_565:
    case CL_UNORM_SHORT_555:
        return 2;
    case CL_UNORM_INT_101010:
    case CL_UNORM_INT_101010_2:
        return 4;
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
        return channel_count(order);
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
        return 2 * channel_count(order);
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
        return 4 * channel_count(order);
    default:
        return 0;
    }
}

/* Members that an image's type does not use may hold anything. */
static uint64_t described_pixels(const uint64_t *desc)
{
    switch (desc[DESC_MEMORY] ? 0 : desc[DESC_TYPE]) {
    case CL_MEM_OBJECT_IMAGE1D:
        return desc[DESC_WIDTH];
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
        return desc[DESC_WIDTH] * desc[DESC_LAYERS];
    case CL_MEM_OBJECT_IMAGE2D:
        return desc[DESC_WIDTH] * desc[DESC_HEIGHT];
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
        return desc[DESC_WIDTH] * desc[DESC_HEIGHT] * desc[DESC_LAYERS];
    case CL_MEM_OBJECT_IMAGE3D:
        return desc[DESC_WIDTH] * desc[DESC_HEIGHT] * desc[DESC_DEPTH];
    default:
        return 0;
    }
}

uint64_t image_size_of(const struct ocltrace_call *call)
{
    const struct ocltrace_value *format = ocltrace_arg_by_name(call, "image_format");
    const struct ocltrace_value *desc = ocltrace_arg_by_name(call, "image_desc");
    if (!format->numbers || format->count < 2)
        return 0;
    uint64_t size = pixel_size(format->numbers[0], format->numbers[1]);
    if (desc->numbers && desc->count >= DESC_COUNT)
        return size * described_pixels(desc->numbers);
    uint64_t depth = ocltrace_arg_by_name(call, "depth")->number;
    return size * ocltrace_arg_by_name(call, "width")->number *
           ocltrace_arg_by_name(call, "height")->number * MAX(depth, 1);
}
