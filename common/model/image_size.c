#include "common/model/image_size.h"

#include "common/api/opencl.h"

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

uint64_t image_size_pixel(uint64_t order, uint64_t type)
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
unsigned image_size_described(const uint64_t *desc, uint64_t extent[3])
{
    unsigned type = (unsigned)desc[DESC_TYPE];
    bool is_line = type == CL_MEM_OBJECT_IMAGE1D || type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER)
        return 0;
    extent[0] = desc[DESC_WIDTH];
    extent[1] = is_line ? 1 : desc[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? DESC_LAYERS : DESC_HEIGHT];
    extent[2] = type == CL_MEM_OBJECT_IMAGE3D         ? desc[DESC_DEPTH]
                : type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? desc[DESC_LAYERS]
                                                      : 1;
    return type;
}

unsigned image_size_extent(const struct ocltrace_call *call, uint64_t extent[3])
{
    const struct ocltrace_value *desc = ocltrace_arg_by_name(call, "image_desc");
    extent[0] = extent[1] = extent[2] = 0;
    if (desc->numbers && desc->count >= DESC_COUNT)
        return image_size_described(desc->numbers, extent);
    if (ocltrace_param_index(call->function, "height") < 0)
        return 0;
    bool is_deep = ocltrace_param_index(call->function, "depth") >= 0;
    extent[0] = ocltrace_arg_by_name(call, "width")->number;
    extent[1] = ocltrace_arg_by_name(call, "height")->number;
    extent[2] = is_deep ? ocltrace_arg_by_name(call, "depth")->number : 1;
    return is_deep ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D;
}

uint64_t image_size_of(const struct ocltrace_call *call)
{
    const struct ocltrace_value *format = ocltrace_arg_by_name(call, "image_format");
    const struct ocltrace_value *desc = ocltrace_arg_by_name(call, "image_desc");
    uint64_t extent[3];
    if (!format->numbers || format->count < 2 ||
        (desc->numbers && desc->count >= DESC_COUNT && desc->numbers[DESC_MEMORY]))
        return 0;
    image_size_extent(call, extent);
    return image_size_pixel(format->numbers[0], format->numbers[1]) * extent[0] * extent[1] *
           extent[2];
}
