#include "alter/capture/piece.h"

#include "state/query.h"
#include "state/queues.h"

static cl_int read_shared(const struct capture_piece *piece, cl_event *event)
{
    struct loader *loader = piece->loader;
    const struct region *region = piece->region;
    const struct queue *queue = queues_find(piece->queue);
    const struct device *device = queue ? queue->device : NULL;
    clEnqueueSVMMemcpy_call *copy = DRIVER(loader, clEnqueueSVMMemcpy);
    if (region->copier != CALL_clEnqueueSVMMemcpy)
        copy = !device ? NULL
                       : (clEnqueueSVMMemcpy_call *)DRIVER(
                             loader, clGetExtensionFunctionAddressForPlatform)(
                             device->platform_handle, api_functions[region->copier].name);
    return copy ? copy(piece->queue, CL_FALSE, piece->bytes, (char *)region->root + piece->offset,
                       piece->size, piece->wait_count, piece->waits, event)
                : CL_INVALID_OPERATION;
}

/* By way of a buffer that the host may read. */
static cl_int read_hidden(const struct capture_piece *piece, cl_event *event)
{
    struct loader *loader = piece->loader;
    const struct region *region = piece->region;
    cl_context context =
        query_handle(ABOUT(loader, clGetCommandQueueInfo, piece->queue), CL_QUEUE_CONTEXT);
    cl_int status;
    cl_event copied;
    cl_mem copy = DRIVER(loader, clCreateBuffer)(context, 0, piece->size, NULL, &status);
    if (!copy)
        return status;
    if (region->kind == REGION_IMAGE)
        status = DRIVER(loader, clEnqueueCopyImageToBuffer)(
            piece->queue, region->root, copy, (size_t[3]){0}, region->extent, 0, piece->wait_count,
            piece->waits, &copied);
    else
        status = DRIVER(loader, clEnqueueCopyBuffer)(piece->queue, region->root, copy,
                                                     region->offset + piece->offset, 0, piece->size,
                                                     piece->wait_count, piece->waits, &copied);
    if (status == CL_SUCCESS) {
        status = DRIVER(loader, clEnqueueReadBuffer)(piece->queue, copy, CL_FALSE, 0, piece->size,
                                                     piece->bytes, 1, &copied, event);
        DRIVER(loader, clReleaseEvent)(copied);
    }
    DRIVER(loader, clReleaseMemObject)(copy);
    return status;
}

cl_int capture_piece_read(const struct capture_piece *piece, cl_event *event)
{
    struct loader *loader = piece->loader;
    const struct region *region = piece->region;
    if (region->kind == REGION_SHARED)
        return read_shared(piece, event);
    if (region->is_hidden)
        return read_hidden(piece, event);
    if (region->kind == REGION_IMAGE)
        return DRIVER(loader, clEnqueueReadImage)(
            piece->queue, region->root, CL_FALSE, (size_t[3]){0}, region->extent, 0, 0,
            piece->bytes, piece->wait_count, piece->waits, event);
    return DRIVER(loader, clEnqueueReadBuffer)(
        piece->queue, region->root, CL_FALSE, region->offset + piece->offset, piece->size,
        piece->bytes, piece->wait_count, piece->waits, event);
}
