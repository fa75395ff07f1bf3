#include "common/model/image_size.h"

#include "common/api/opencl.h"

#include <sys/param.h>

/* The members of cl_image_desc. */
enum { DESC_TYPE, DESC_WIDTH, DESC_HEIGHT, DESC_DEPTH, DESC_LAYERS, DESC_MEMORY = 9, DESC_COUNT };

static const struct {
    cl_channel_order order;
    unsigned channels;
} wide_orders[] = {
    {CL_RG, 2},   {CL_RA, 2},    {CL_Rx, 2},    {CL_RGB, 3},   {CL_sRGB, 3},
    {CL_RGx, 3},  {CL_RGBA, 4},  {CL_BGRA, 4},  {CL_ARGB, 4},  {CL_ABGR, 4},
    {CL_RGBx, 4}, {CL_sRGBA, 4}, {CL_sBGRA, 4}, {CL_sRGBx, 4},
};

static const struct {
    cl_channel_type type;
    unsigned bytes;
    bool is_packed; /* the bytes are those of all channels together */
} types[] = {
    {CL_UNORM_SHORT_565, 2, true},  {CL_UNORM_SHORT_555, 2, true},
    {CL_UNORM_INT_101010, 4, true}, {CL_UNORM_INT_101010_2, 4, true},
    {CL_SNORM_INT8, 1, false},      {CL_UNORM_INT8, 1, false},
    {CL_SIGNED_INT8, 1, false},     {CL_UNSIGNED_INT8, 1, false},
    {CL_SNORM_INT16, 2, false},     {CL_UNORM_INT16, 2, false},
    {CL_SIGNED_INT16, 2, false},    {CL_UNSIGNED_INT16, 2, false},
    {CL_HALF_FLOAT, 2, false},      {CL_SIGNED_INT32, 4, false},
    {CL_UNSIGNED_INT32, 4, false},  {CL_FLOAT, 4, false},
};

static uint64_t pixel_size(uint64_t order, uint64_t type)
{
    uint64_t channels = 1;
    for (size_t i = 0; i < sizeof wide_orders / sizeof *wide_orders; i++)
        if (wide_orders[i].order == order)
            channels = wide_orders[i].channels;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].type == type)
            return types[i].bytes * (types[i].is_packed ? 1 : channels);
    return 0;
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
