#include "record/chunk.h"

#include "os/descriptors.h"
#include "os/shared.h"
#include "record/config.h"
#include "record/ring.h"
#include "record/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    DISK_RESERVE_BYTES = 128 << 20, /* left free for the program and everyone else... */
    DISK_RESERVE_SHARE = 20,        /* ...or one part in so many of a small disk */
    PREPARED_BYTES = 16 << 10,      /* smaller chunks are not worth two more system calls */
    LARGEST_POPULATED = 64 << 20,   /* a captured buffer must not be resident all at once */
    ZEROS_BYTES = 1 << 20,
};

struct extent {
    uint64_t offset, size;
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
    struct ceiling ceiling = {trace_file_size_limit(), LOSS_FILE_SIZE_LIMIT};
    struct statvfs disk;
    if (fstatvfs(fd, &disk) == 0 && disk.f_blocks) {
        uint64_t available = disk.f_bavail * disk.f_frsize;
        uint64_t reserve =
            smaller(disk.f_blocks * disk.f_frsize / DISK_RESERVE_SHARE, DISK_RESERVE_BYTES);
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

/* With its blocks allocated first, a full disk is an error here and not a SIGBUS later. */
static int allocate(int fd, struct extent extent)
{
    int error;
    do
        error = posix_fallocate(fd, (off_t)extent.offset, (off_t)extent.size);
    while (error == EINTR);

    _Atomic uint64_t *allocated = shared_word(&trace_file_header()->allocated);
    uint64_t end = extent.offset + extent.size, before = *allocated;
    while (!error && before < end && !atomic_compare_exchange_weak(allocated, &before, end))
        continue;
    return error;
}

/* Writing zeros brings pages into the cache in bulk. That costs a third of what faults on fresh
 * pages do, and unlike them it does not slow down with more threads. */
static void write_zeros(int fd, struct extent extent)
{
    static char zeros[ZEROS_BYTES];
    for (uint64_t done = sizeof(struct chunk_header); done < extent.size; done += sizeof zeros)
        if (pwrite(fd, zeros, (size_t)smaller(extent.size - done, sizeof zeros),
                   (off_t)(extent.offset + done)) < 0)
            return;
}

static struct chunk_header *map(int fd, struct extent extent)
{
    size_t lead = (size_t)(extent.offset % (uint64_t)getpagesize());
    size_t length = lead + (size_t)extent.size;
    uint8_t *pages =
        mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)(extent.offset - lead));
    if (pages == MAP_FAILED)
        return NULL;
    if (extent.size >= PREPARED_BYTES && extent.size <= LARGEST_POPULATED)
        madvise(pages, length, MADV_POPULATE_WRITE);
    return (struct chunk_header *)(pages + lead);
}

void chunk_unmap(struct chunk_header *chunk)
{
    size_t lead = (uintptr_t)chunk % (size_t)getpagesize();
    munmap((uint8_t *)chunk - lead, lead + (size_t)chunk->size);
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
        if (!error && extent->size >= PREPARED_BYTES)
            write_zeros(fd, *extent);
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
    request->chunk = map(fd, request->extent);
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
