#include "trace/chunk.h"

#include "common/format/checksum.h"

#include <string.h>

enum { PIECE_BYTES = 64 << 10 };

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

static bool is_zeros(const uint8_t *bytes, size_t size)
{
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Once a chunk is closed, the room after its content must be zeros. */
static bool matches_checksum(const struct chunk *chunk)
{
    const struct chunk_header *header = &chunk->header;
    bool is_cleared = header->closed || (header->kind == CHUNK_PROCESS && header->committed);
    uint64_t end = is_cleared ? header->size - sizeof *header : header->committed;
    struct source_set *set = chunk->source->set;
    uint8_t *piece = set->piece = set->piece ?: g_malloc(PIECE_BYTES);
    struct checksum sum = checksum_begin(0);
    for (uint64_t at = 0; at < end; at += PIECE_BYTES) {
        size_t size = (size_t)MIN(end - at, PIECE_BYTES);
        size_t content = (size_t)MIN(size, header->committed - MIN(at, header->committed));
        if (source_read(chunk->source, chunk_locate(chunk, at), piece, size) != size ||
            !is_zeros(piece + content, size - content))
            return false;
        checksum_add(&sum, piece, content);
    }
    return checksum_end(&sum) == header->content_checksum;
}

bool chunk_verify(const struct chunk *chunk)
{
    struct chunk_header now;
    if (!source_has_checksums(chunk->source))
        return true;
    for (unsigned tries = 0; !matches_checksum(chunk);) {
        if (source_read_chunk_header(chunk->source, chunk->offset, &now) &&
            memcmp(&now, &chunk->header, sizeof now) != 0)
            return false;
        if (!source_retries(chunk->source, &tries)) {
            if (!source_is_shifting(chunk->source))
                source_report_damage(chunk->source, chunk->offset, "a chunk's bytes have changed");
            return false;
        }
    }
    return true;
}

static bool find_again(const struct chunk *chunk, struct chunk_header *header)
{
    return source_read_chunk_header(chunk->source, chunk->offset, header) &&
           header->kind == chunk->header.kind && header->size == chunk->header.size &&
           header->process == chunk->header.process && header->stream == chunk->header.stream &&
           header->sequence == chunk->header.sequence &&
           (header->kind != CHUNK_BLOB || header->blob.offset == chunk->header.blob.offset) &&
           (header->kind != CHUNK_TOTALS || header->closed);
}

bool chunk_is_there(const struct chunk *chunk)
{
    struct chunk_header header;
    return chunk->source->pack || find_again(chunk, &header);
}

static bool reread_once(struct chunk *chunk)
{
    struct chunk_header header;
    if (!find_again(chunk, &header))
        return false;
    struct chunk now = chunk_from_header(chunk->source, chunk->offset, &header);
    if (header.content_checksum == chunk->header.content_checksum || chunk_verify(&now))
        *chunk = now;
    return true;
}

/* In format 1 a header is not copied in one instant, so `committed` is only final once `closed` was
 * seen before the copy began. */
bool chunk_reread(struct chunk *chunk)
{
    if (chunk->source->pack)
        return true;
    uint32_t was_closed = chunk->header.closed;
    return reread_once(chunk) && (chunk->header.closed == was_closed || reread_once(chunk));
}
