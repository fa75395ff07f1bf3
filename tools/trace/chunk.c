#include "trace/chunk.h"

struct chunk chunk_from_header(struct source *source, uint64_t offset,
                               const struct chunk_header *header)
{
    struct chunk chunk = {source, offset, *header};
    if (chunk.header.committed > chunk.header.size - sizeof *header) {
        source_report_damage(source, offset, "a chunk holds more than its size");
        chunk.header.committed = 0;
    }
    return chunk;
}

static bool reread_once(struct chunk *chunk)
{
    struct chunk_header header;
    if (source_read(chunk->source, chunk->offset, &header, sizeof header) != sizeof header ||
        header.magic != FORMAT_CHUNK_MAGIC || header.kind != chunk->header.kind ||
        header.size != chunk->header.size || header.process != chunk->header.process ||
        header.stream != chunk->header.stream || header.sequence != chunk->header.sequence)
        return false;
    *chunk = chunk_from_header(chunk->source, chunk->offset, &header);
    return true;
}

/* A header is not copied in one instant, so `committed` is only final once `closed` was seen
 * before the copy began. */
bool chunk_reread(struct chunk *chunk)
{
    if (chunk->source->pack)
        return true;
    uint32_t was_closed = chunk->header.closed;
    return reread_once(chunk) && (chunk->header.closed == was_closed || reread_once(chunk));
}
