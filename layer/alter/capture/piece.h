/* One read of a capture, by whichever command suits the kind of memory. */
#pragma once

#include "alter/capture/plan.h"

struct capture_piece {
    struct loader *loader;
    cl_command_queue queue;
    const struct region *region;
    size_t offset, size; /* within the region; an image is one piece */
    void *bytes;         /* where they go */
    cl_uint wait_count;
    const cl_event *waits;
};

/* Enqueues the read, and does not wait for it. */
cl_int capture_piece_read(const struct capture_piece *piece, cl_event *event);
