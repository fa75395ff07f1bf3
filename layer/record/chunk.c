#include "record/chunk.h"

#include "os/descriptors.h"
#include "os/files.h"
#include "os/shared.h"
#include "record/config.h"
#include "record/ring.h"
#include "record/trace_file.h"

#include <errno.h>

enum {
    DISK_RESERVE_BYTES = 128 << 20, /* left free for the program and everyone else... */
    DISK_RESERVE_SHARE = 20,        /* ...or one part in so many of a small disk */
    PREPARED_BYTES = 16 << 10,      /* smaller chunks are not worth two more system calls */
    LARGEST_POPULATED = 64 << 20,   /* a captured buffer must not be resident all at once */
};

struct request {
    enum chunk_kind kind;
    uint64_t least, wanted;
    struct extent extent;
    struct chunk_header *chunk;
    struct chunk_failure failure; /* if there is no chunk */
};

/* The size that the file may grow to, and what sets it. */
struct ceiling {
    uint64_t size;
    enum process_loss cause;
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static void lower(struct ceiling *ceiling, uint64_t size, enum process_loss cause)
{
    if (size < ceiling->size)
        *ceiling = (struct ceiling){size, cause};
}

static struct ceiling find_ceiling(int fd, enum chunk_kind kind)
{
    struct ceiling ceiling = {files_size_limit(), LOSS_FILE_SIZE_LIMIT};
    uint64_t disk, available;
    if (files_disk(fd, &disk, &available)) {
        uint64_t reserve = smaller(disk / DISK_RESERVE_SHARE, DISK_RESERVE_BYTES);
        uint64_t used = sizeof(struct file_header) + *shared_word(&trace_file_header()->claimed);
        lower(&ceiling, used + available - smaller(reserve, available), LOSS_DISK_FULL);
    }
    uint64_t cap = config.settings.max_size;
    if (cap)
        lower(&ceiling, config.settings.ring ? ring_ceiling(kind) : cap, LOSS_MAX_SIZE);
    return ceiling;
}

static bool claim(uint64_t ceiling, uint64_t least, uint64_t wanted, struct extent *extent)
{
    _Atomic uint64_t *claimed = shared_word(&trace_file_header()->claimed);
    uint64_t before = *claimed;
    do {
        extent->offset = sizeof(struct file_header) + before;
        uint64_t room = ceiling - smaller(extent->offset, ceiling);
        extent->size = smaller(wanted, room - room % FORMAT_ALIGNMENT);
        if (extent->size < least)
            return false;
    } while (!atomic_compare_exchange_weak(claimed, &before, before + extent->size));
    return true;
}

static int allocate(int fd, struct extent extent)
{
    if (!files_allocate(fd, extent))
        return errno;
    _Atomic uint64_t *allocated = shared_word(&trace_file_header()->allocated);
    uint64_t end = extent.offset + extent.size, before = *allocated;
    while (before < end && !atomic_compare_exchange_weak(allocated, &before, end))
        continue;
    size_t head = sizeof(struct chunk_header);
    if (extent.size >= PREPARED_BYTES)
        files_write_zeros(fd, (struct extent){extent.offset + head, extent.size - head});
    return 0;
}

void chunk_unmap(struct chunk_header *chunk)
{
    files_unmap(chunk, (size_t)chunk->size);
}

static uint64_t aligned(uint64_t size)
{
    return (size + FORMAT_ALIGNMENT - 1) / FORMAT_ALIGNMENT * FORMAT_ALIGNMENT;
}

static bool find_extent(int fd, struct request *request)
{
    struct extent *extent = &request->extent;
    struct ceiling ceiling = find_ceiling(fd, request->kind);
    if (claim(ceiling.size, request->least, request->wanted, extent)) {
        int error = allocate(fd, *extent);
        bool full = error == ENOSPC || error == EDQUOT;
        request->failure = (struct chunk_failure){full ? LOSS_DISK_FULL : LOSS_SYSTEM_ERROR, error};
        return !error;
    }
    request->failure = (struct chunk_failure){ceiling.cause, 0};
    return config.settings.ring && request->kind != CHUNK_BLOB &&
           ring_reclaim(fd, request->least, &extent->offset, &extent->size);
}

static void serve(int fd, void *argument)
{
    struct request *request = argument;
    if (!find_extent(fd, request))
        return;
    uint64_t size = request->extent.size;
    request->chunk =
        files_map(fd, request->extent, size >= PREPARED_BYTES && size <= LARGEST_POPULATED);
    request->failure = (struct chunk_failure){LOSS_SYSTEM_ERROR, errno};
}

struct chunk_header *chunk_open(const struct chunk_header *model, size_t needed, size_t wanted,
                                struct chunk_failure *failure)
{
    uint64_t least = aligned(sizeof *model + (uint64_t)needed);
    struct request request = {
        .kind = model->kind, .least = least, .wanted = wanted > least ? aligned(wanted) : least};
    int error = descriptors_run((struct descriptor_task){trace_file_open, serve, &request});
    *failure = error ? (struct chunk_failure){LOSS_SYSTEM_ERROR, error} : request.failure;
    struct chunk_header *chunk = request.chunk;
    if (!chunk)
        return NULL;

    /* A reused chunk keeps its magic throughout, so that the chain of chunks stays whole. */
    struct chunk_header header = *model;
    header.magic = chunk->magic;
    header.size = request.extent.size;
    *chunk = header;
    shared_publish(&chunk->magic, FORMAT_CHUNK_MAGIC);
    return chunk;
}
