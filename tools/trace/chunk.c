#include "trace/chunk.h"

#include <string.h>

struct chunk chunk_from_header(struct source *source, uint64_t offset,
                               const struct chunk_header *header)
{
    struct chunk chunk = {
        .sequence = header->sequence,
        .source = source,
        .offset = offset,
        .size = header->size,
        .process = header->process,
        .kind = header->kind,
        .stream = header->stream,
        .committed = header->committed,
        .closed = header->closed != 0,
        .base_ticks = header->base_ticks,
        .calls_before = header->calls_before,
        .in_call = header->in_call,
        .calls = header->calls,
        .tid = header->tid,
    };
    memcpy(chunk.thread_name, header->thread_name, sizeof chunk.thread_name);
    if (chunk.committed > chunk.size - sizeof *header) {
        source_report_damage(source, offset, "a chunk holds more than its size");
        chunk.committed = 0;
    }
    return chunk;
}

static bool reread_once(struct chunk *chunk)
{
    struct chunk_header header;
    if (source_read(chunk->source, chunk->offset, &header, sizeof header) != sizeof header ||
        header.magic != FORMAT_CHUNK_MAGIC || header.kind != chunk->kind ||
        header.size != chunk->size || header.process != chunk->process ||
        header.stream != chunk->stream || header.sequence != chunk->sequence)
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
    bool was_closed = chunk->closed;
    return reread_once(chunk) && (chunk->closed == was_closed || reread_once(chunk));
}
