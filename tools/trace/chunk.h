/* A chunk, as its header last was. */
#pragma once

#include "trace/source.h"

struct chunk {
    struct source *source;
    uint64_t offset;
    struct chunk_header header;
};

struct chunk chunk_from_header(struct source *source, uint64_t offset,
                               const struct chunk_header *header);

/* Whether the content is what the header says. It reports damage, unless a writer has changed the
 * header meanwhile. Format 1 has no checksums, and always passes. */
bool chunk_verify(const struct chunk *chunk);

/* False if a ring has put another chunk in its place. */
bool chunk_is_there(const struct chunk *chunk);

/* Takes in what a writer has added. Returns false, and changes nothing, if the chunk is gone. */
bool chunk_reread(struct chunk *chunk);

static inline bool chunk_may_grow(const struct chunk *chunk)
{
    return !chunk->header.closed ||
           (chunk->header.closed == CHUNK_PARKED && chunk->source->had_writers);
}

/* The offset in the trace of a byte of the content. */
static inline uint64_t chunk_locate(const struct chunk *chunk, uint64_t position)
{
    return chunk->offset + sizeof(struct chunk_header) + position;
}

/* Whether it holds a piece of the program's data. */
static inline bool chunk_is_piece(const struct chunk_header *header)
{
    return header->kind == CHUNK_BLOB &&
           header->blob.id == format_piece_blob((uint32_t)header->blob.id);
}
