/* A chunk of records, as its header last was. */
#pragma once

#include "trace/source.h"

struct chunk {
    struct source *source;
    uint64_t offset;
    struct chunk_header header;
};

struct chunk chunk_from_header(struct source *source, uint64_t offset,
                               const struct chunk_header *header);

/* Returns false, and changes nothing, if a ring has put another chunk in its place. */
bool chunk_reread(struct chunk *chunk);

/* The offset in the trace of a byte of the content. */
static inline uint64_t chunk_locate(const struct chunk *chunk, uint64_t position)
{
    return chunk->offset + sizeof(struct chunk_header) + position;
}
