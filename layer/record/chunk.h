/* Space in the trace file, allocated and mapped a chunk at a time. */
#pragma once

#include "common/format/format.h"

#include <stddef.h>

struct chunk_failure {
    enum process_loss cause;
    int error;
};

/* Maps a chunk that is `wanted` bytes long if there is room, and always has `needed` bytes after
 * its header. `model` gives all of the header but its size. Returns NULL on failure. */
struct chunk_header *chunk_open(const struct chunk_header *model, size_t needed, size_t wanted,
                                struct chunk_failure *failure);

void chunk_unmap(struct chunk_header *chunk);

static inline uint8_t *chunk_content(struct chunk_header *chunk)
{
    return (uint8_t *)(chunk + 1);
}
