#include "observe/data/rows.h"

#include "common/model/image_size.h"
#include "os/readable.h"
#include "state/query.h"

#include <string.h>

static size_t count_of(const struct rows *rows)
{
    return rows->width ? rows->height * rows->depth : 0;
}

size_t rows_span(const struct rows *rows)
{
    size_t count = count_of(rows);
    return count ? (size_t)(rows_at(rows, count - 1) - rows->start) + rows->width : 0;
}

/* A pitch of 0 leaves no gap. */
static struct rows lay_out(const void *start, size_t element, const size_t region[3],
                           size_t row_pitch, size_t slice_pitch)
{
    size_t width = element * region[0];
    row_pitch = row_pitch ? row_pitch : width;
    return (struct rows){start,     width,     region[1],
                         region[2], row_pitch, slice_pitch ? slice_pitch : row_pitch * region[1]};
}

static struct rows lay_out_image(const struct call *call, cl_mem image, const void *start,
                                 const size_t region[3], const size_t pitches[2])
{
    struct loader *loader = call_loader(call);
    size_t element = (size_t)query_number(ABOUT(loader, clGetImageInfo, image),
                                          CL_IMAGE_ELEMENT_SIZE, sizeof element);
    bool rows_are_layers = query_number(ABOUT(loader, clGetMemObjectInfo, image), CL_MEM_TYPE,
                                        sizeof(cl_mem_object_type)) == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    return lay_out(start, element, region, pitches[rows_are_layers && pitches[1]], pitches[1]);
}

static size_t size_at(const size_t *size)
{
    return size ? *size : 0;
}

const void *rows_host_pointer(const struct call *call)
{
    const struct api_function *function = &api_functions[call->id];
    for (unsigned i = 0; i < function->arg_count; i++)
        if (function->args[i].layout.style == STYLE_HOST)
            return call_as_pointer(call->args[i]);
    return NULL;
}

struct rows rows_of_transfer(const struct call *call, const void *pointer)
{
    const size_t *region = call_role_pointer(call, ROLE_REGION);
    cl_mem image = call_role_pointer(call, ROLE_IMAGE);
    if (!region)
        return rows_plain(pointer, (size_t)call_role(call, ROLE_BYTES));
    if (call->id == CALL_clEnqueueMapImage)
        return lay_out_image(call, image, pointer, region,
                             (size_t[]){size_at(POINTER(call, clEnqueueMapImage, row_pitch)),
                                        size_at(POINTER(call, clEnqueueMapImage, slice_pitch))});
    if (image)
        return lay_out_image(call, image, pointer, region,
                             (size_t[]){(size_t)ARG(call, clEnqueueReadImage, row_pitch),
                                        (size_t)ARG(call, clEnqueueReadImage, slice_pitch)});
    const size_t *origin = POINTER(call, clEnqueueReadBufferRect, host_origin);
    struct rows rows =
        lay_out(pointer, 1, region, (size_t)ARG(call, clEnqueueReadBufferRect, host_row_pitch),
                (size_t)ARG(call, clEnqueueReadBufferRect, host_slice_pitch));
    if (origin)
        rows.start += origin[0] + origin[1] * rows.row_pitch + origin[2] * rows.slice_pitch;
    return rows;
}

static cl_image_desc describe_image(const struct call *call)
{
    if (call->id == CALL_clCreateImage)
        return *(const cl_image_desc *)POINTER(call, clCreateImage, image_desc);
    if (call->id != CALL_clCreateImage2D && call->id != CALL_clCreateImage3D)
        return *(const cl_image_desc *)POINTER(call, clCreateImageWithProperties, image_desc);
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                          .image_width = (size_t)ARG(call, clCreateImage2D, width),
                          .image_height = (size_t)ARG(call, clCreateImage2D, height),
                          .image_row_pitch = (size_t)ARG(call, clCreateImage2D, row_pitch)};
    if (call->id == CALL_clCreateImage3D) {
        desc.image_type = CL_MEM_OBJECT_IMAGE3D;
        desc.image_depth = (size_t)ARG(call, clCreateImage3D, depth);
        desc.image_row_pitch = (size_t)ARG(call, clCreateImage3D, row_pitch);
        desc.image_slice_pitch = (size_t)ARG(call, clCreateImage3D, slice_pitch);
    }
    return desc;
}

struct rows rows_of_creation(const struct call *call, const void *pointer)
{
    if (call_has(call->id, ROLE_BYTES))
        return rows_plain(pointer, (size_t)call_role(call, ROLE_BYTES));
    cl_image_desc desc = describe_image(call);
    uint64_t wide[3] = {0};
    image_size_described((uint64_t[]){desc.image_type, desc.image_width, desc.image_height,
                                      desc.image_depth, desc.image_array_size},
                         wide);
    const size_t extent[] = {(size_t)wide[0], (size_t)wide[1], (size_t)wide[2]};
    struct rows rows = lay_out_image(call, call_as_pointer(call->result), pointer, extent,
                                     (size_t[]){desc.image_row_pitch, desc.image_slice_pitch});
    return rows_plain(pointer, rows_span(&rows));
}

bool rows_are_readable(const struct rows *rows)
{
    if (readable_bytes(rows->start, rows_span(rows)))
        return true;
    for (size_t i = 0; i < count_of(rows); i++)
        if (!readable_bytes(rows_at(rows, i), rows->width))
            return false;
    return true;
}

bool rows_overlap(const struct rows *a, const struct rows *b)
{
    if (a->start + rows_span(a) <= b->start || b->start + rows_span(b) <= a->start)
        return false;
    for (size_t i = 0, j = 0; i < count_of(a) && j < count_of(b);) {
        if (rows_at(a, i) + a->width <= rows_at(b, j))
            i++;
        else if (rows_at(b, j) + b->width <= rows_at(a, i))
            j++;
        else
            return true;
    }
    return false;
}

bool rows_cover(const struct rows *outer, const struct rows *inner)
{
    return rows_are_plain(outer) && rows_are_plain(inner) && outer->start <= inner->start &&
           inner->start + rows_size(inner) <= outer->start + rows_size(outer);
}

void rows_gather(const struct rows *rows, size_t offset, uint8_t *to, size_t size)
{
    for (size_t part; size; offset += part, size -= part) {
        size_t within = offset % rows->width;
        part = rows->width - within < size ? rows->width - within : size;
        to = mempcpy(to, rows_at(rows, offset / rows->width) + within, part);
    }
}
