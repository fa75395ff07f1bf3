#include "record/ring.h"

#include "os/files.h"
#include "os/shared.h"
#include "record/config.h"
#include "record/trace_file.h"

enum { CHUNKS_IN_RING = 256, SMALLEST_CHUNK = 4 << 10, LARGEST_CHUNK = 1 << 20, FACTS_SHARE = 8 };

size_t ring_chunk_size(void)
{
    uint64_t size = config.settings.max_size / CHUNKS_IN_RING;
    return size < SMALLEST_CHUNK  ? SMALLEST_CHUNK
           : size > LARGEST_CHUNK ? LARGEST_CHUNK
                                  : (size_t)size;
}

uint64_t ring_ceiling(enum chunk_kind kind)
{
    uint64_t cap = config.settings.max_size;
    return kind == CHUNK_CALLS ? cap - cap / FACTS_SHARE : cap;
}

static bool take(int fd, uint64_t offset, struct chunk_header *chunk)
{
    chunk->committed = chunk->closed = 0;
    chunk->in_call = 0;
    chunk->process = 0;
    return files_write(fd, offset, chunk, sizeof *chunk);
}

/* Walks the chain of chunks for one lap, from where the last search stopped. */
static bool search(int fd, uint64_t least, uint64_t *offset, uint64_t *size)
{
    struct file_header *file = trace_file_header();
    uint64_t end = *shared_word(&file->allocated);
    _Atomic uint64_t *next = shared_word(&file->ring_next);
    for (uint64_t walked = 0; walked < end; walked += *size) {
        struct chunk_header chunk;
        *offset = *next >= sizeof *file && *next < end ? *next : sizeof *file;
        bool whole = files_read(fd, *offset, &chunk, sizeof chunk) &&
                     chunk.magic == FORMAT_CHUNK_MAGIC && chunk.size >= sizeof chunk &&
                     chunk.size <= end - *offset;
        *size = whole ? chunk.size : FORMAT_ALIGNMENT;
        *next = *offset + *size;
        if (whole && chunk.kind == CHUNK_CALLS && chunk.closed && chunk.size >= least)
            return take(fd, *offset, &chunk);
    }
    return false;
}

bool ring_reclaim(int fd, uint64_t least, uint64_t *offset, uint64_t *size)
{
    bool found = files_lock(fd) && search(fd, least, offset, size);
    files_unlock(fd);
    return found;
}
