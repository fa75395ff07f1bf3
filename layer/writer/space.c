#include "writer/space.h"

#include "common/format/checksum.h"
#include "os/clock.h"

#define DEFAULT_CAP (UINT64_C(2) << 30)

enum {
    DEFAULT_DISK_SHARE = 4, /* of what would be free without the trace */
    SMALLEST_CAP = 256 << 10,
    DISK_RESERVE_BYTES = 128 << 20, /* left free for the program and everyone else... */
    DISK_RESERVE_SHARE = 20,        /* ...or one part in so many of a small disk */
    SMALLEST_CHUNK = 2 * FORMAT_ALIGNMENT,
    CHUNKS_IN_CAP = 64,
    ESSENTIAL_CHUNKS = 64, /* of a process's own facts; only sub-devices make more */
    REFUSAL_NS = 500 * 1000 * 1000,
    HOPELESS_NS = 100 * 1000 * 1000,
};

/* In eighths of the cap. */
enum {
    START_EIGHTHS = 2,  /* the first calls, which only OCLTRACE_RING lets go */
    COPIES_EIGHTHS = 1, /* second copies are made while so little is kept */
    BUILDS_EIGHTHS = 2, /* the notes of builds are kept while so little is */
    BLOBS_EIGHTHS = 5,  /* and blobs */
    NAMES_EIGHTHS = 6,  /* and names */
    DETAIL_EIGHTHS = 7, /* only names and what is essential make the file longer than this */
};

struct limits {
    uint64_t cap;
    enum process_loss cap_cause;
    uint64_t disk; /* the size at which only the reserve is left */
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t eighths(uint64_t size, unsigned count)
{
    return size / 8 * count;
}

static bool was_refused_lately(const struct space *space)
{
    return space->refused_ns && clock_ns(CLOCK_MONOTONIC) - space->refused_ns < REFUSAL_NS;
}

/* A disk that is full for a moment does not lower the cap. */
static uint64_t steady_share(struct space *space, uint64_t share)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (share >= space->share || now - space->share_ns > SPACE_PATIENCE_NS) {
        space->share = share;
        space->share_ns = now;
    }
    return space->share;
}

static struct limits find_limits(struct space *space)
{
    const struct trace_file *file = space->file;
    struct limits limits = {file->setup.max_size, LOSS_MAX_SIZE, UINT64_MAX};
    uint64_t disk, available, used = file->header.allocated, share = UINT64_MAX;
    if (files_disk(file->fd, &disk, &available)) {
        uint64_t reserve = smaller(disk / DISK_RESERVE_SHARE, DISK_RESERVE_BYTES);
        limits.disk = used + available - smaller(reserve, available);
        share = steady_share(space, (used + available) / DEFAULT_DISK_SHARE);
    }
    if (!limits.cap) {
        limits.cap = share < SMALLEST_CAP ? SMALLEST_CAP : smaller(share, DEFAULT_CAP);
        limits.cap_cause = limits.disk == used   ? LOSS_DISK_FULL
                           : share < DEFAULT_CAP ? LOSS_DISK_SHARE
                                                 : LOSS_MAX_SIZE;
    }
    if (files_size_limit() < limits.cap)
        limits = (struct limits){files_size_limit(), LOSS_FILE_SIZE_LIMIT, limits.disk};
    return limits;
}

uint64_t space_measure(struct space *space)
{
    struct limits limits = find_limits(space);
    uint64_t most = smaller(eighths(limits.cap, BLOBS_EIGHTHS), limits.disk);
    /* Chunks that are kept may have cut a ring into short stretches. */
    uint64_t chunk = smaller(limits.cap / CHUNKS_IN_CAP, SPOOL_LARGEST_CHUNK);
    space->largest_chunk =
        (uint32_t)(space->hopeless ? smaller(chunk, space->hopeless / 2) : chunk);
    return most - smaller(space->file->header.kept, most);
}

bool space_is_ample(struct space *space)
{
    return space->file->header.kept < eighths(find_limits(space).cap, COPIES_EIGHTHS);
}

bool space_disk_has_room(struct space *space)
{
    return !was_refused_lately(space) &&
           find_limits(space).disk > space->file->header.allocated + SPOOL_LARGEST_CHUNK;
}

bool space_is_essential(const struct chunk_header *header)
{
    return header->kind == CHUNK_PROCESS || header->kind == CHUNK_TOTALS ||
           (header->kind == CHUNK_FACTS && header->stream == FACTS_PROCESS &&
            header->sequence < ESSENTIAL_CHUNKS);
}

static bool is_to_be_kept(const struct chunk_header *header, uint64_t kept, uint64_t cap)
{
    unsigned of_facts = header->stream == FACTS_BUILDS ? BUILDS_EIGHTHS : NAMES_EIGHTHS;
    unsigned share = header->kind == CHUNK_BLOB    ? BLOBS_EIGHTHS
                     : header->kind == CHUNK_FACTS ? of_facts
                                                   : 0;
    return space_is_essential(header) || kept + header->size <= eighths(cap, share);
}

/* A replay needs all that came before the data stopped, and the process takes a while to hear that
 * it has. */
static bool is_for_replay(const struct trace_file *file, const struct chunk_header *header,
                          uint64_t cap)
{
    return file->setup.has_data &&
           file->header.kept + header->size <= eighths(cap, BLOBS_EIGHTHS + NAMES_EIGHTHS) / 2;
}

static bool put_empty(struct trace_file *file, uint64_t offset, struct chunk_header header)
{
    header.magic = FORMAT_CHUNK_MAGIC;
    header.committed = header.calls = 0;
    header.closed = header.kind == CHUNK_FREE && header.closed;
    checksum_seal_chunk(&header, "", offset);
    return files_write(file->fd, offset, &header, sizeof header) ||
           trace_file_fail(file, LOSS_SYSTEM_ERROR);
}

static bool put_free(struct trace_file *file, uint64_t offset, uint64_t size)
{
    return put_empty(file, offset,
                     (struct chunk_header){.kind = CHUNK_FREE, .size = size, .closed = 1});
}

/* The header comes first, so that the file never has a stretch that is no chunk. */
static uint64_t append(struct trace_file *file, const struct chunk_header *header)
{
    uint64_t offset = file->header.allocated;
    if (put_empty(file, offset, *header) && (files_resize(file->fd, offset + header->size) ||
                                             trace_file_fail(file, LOSS_SYSTEM_ERROR))) {
        file->header.allocated += header->size;
        return offset;
    }
    files_resize(file->fd, offset);
    return 0;
}

/* Neighbouring chunks that may all go. */
struct run {
    uint64_t start, last, end; /* `last` is where the last of them starts */
};

/* Walks the chain of chunks from `offset`, up to the first run of that size that starts past
 * `floor`, or until no run could start before `stop`. */
static bool find_run(const struct trace_file *file, uint64_t offset, uint64_t stop, uint64_t floor,
                     uint64_t size, struct run *run)
{
    uint64_t end = file->header.allocated;
    for (run->start = offset; offset < end && run->start < stop; offset = run->end) {
        struct chunk_header chunk;
        bool is_sound = files_read(file->fd, offset, &chunk, sizeof chunk) &&
                        checksum_is_chunk(&chunk, offset) && chunk.size <= end - offset;
        run->last = offset;
        run->end = offset + (is_sound ? chunk.size : FORMAT_ALIGNMENT);
        if (!is_sound || !chunk.closed || chunk.is_kept || offset < floor)
            run->start = run->end;
        else if (run->end - run->start >= size)
            return true;
    }
    return false;
}

/* A reader checks a chunk's header after reading from it, so no content changes before its header
 * has. After each write the chain is whole. */
static bool take_run(struct trace_file *file, struct run run, struct chunk_header *header)
{
    uint64_t rest = run.end - run.start - header->size;
    if (rest < SMALLEST_CHUNK) {
        header->size += rest;
        return put_empty(file, run.start, *header);
    }
    return put_free(file, run.start, run.end - run.start) &&
           (run.last == run.start ||
            files_write_zeros(file->fd, (struct extent){run.last, FORMAT_ALIGNMENT})) &&
           put_free(file, run.end - rest, rest) && put_empty(file, run.start, *header);
}

static uint64_t reuse(struct space *space, struct chunk_header *header)
{
    struct trace_file *file = space->file;
    uint64_t first = file->header.size, end = file->header.allocated, size = header->size;
    uint64_t next = file->header.ring_next ? file->header.ring_next : first;
    uint64_t floor = file->setup.is_ring ? 0 : eighths(end, START_EIGHTHS);
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (!space_is_essential(header) &&
        (size > end / 4 || (size >= space->hopeless && now - space->hopeless_ns < HOPELESS_NS)))
        return 0;
    struct run run;
    if (!find_run(file, next, end, floor, size, &run) &&
        !find_run(file, first, next, floor, size, &run) &&
        !(floor && find_run(file, first, floor, 0, size, &run))) {
        space->hopeless = size;
        space->hopeless_ns = now;
        return 0;
    }
    /* Readers must hear that chunks move before the first one does. */
    if (!file->header.ring_next) {
        file->header.ring_next = first;
        if (!trace_file_write_header(file))
            return 0;
    }
    if (!take_run(file, run, header))
        return 0;
    space->has_reused = true;
    file->header.ring_next = run.start + header->size;
    return run.start;
}

static uint64_t longest_file(const struct chunk_header *header, uint64_t cap)
{
    uint64_t detail = eighths(cap, DETAIL_EIGHTHS);
    bool has_names = header->kind == CHUNK_FACTS && header->stream != FACTS_BUILDS;
    if (space_is_essential(header))
        return cap;
    return has_names && header->is_kept ? detail + (cap - detail) / 4 : detail;
}

static uint64_t find_room(struct space *space, struct chunk_header *header)
{
    struct trace_file *file = space->file;
    struct limits limits = find_limits(space);
    uint64_t end = file->header.allocated + header->size, offset = 0;
    header->is_kept = is_to_be_kept(header, file->header.kept, limits.cap) ||
                      is_for_replay(file, header, limits.cap);
    if (end > longest_file(header, limits.cap))
        trace_file_fail(file, limits.cap_cause);
    else if ((end > limits.disk && !space_is_essential(header)) || was_refused_lately(space))
        trace_file_fail(file, LOSS_DISK_FULL);
    else
        offset = append(file, header);
    if (offset || (file->failure == LOSS_DISK_FULL && !space->may_use_ring))
        return offset;
    return reuse(space, header);
}

static uint64_t take_spare(struct space *space, struct chunk_header *header)
{
    struct extent spare = space->spare;
    if (header->kind != CHUNK_CALLS || header->closed == CHUNK_CLOSED ||
        spare.size < header->size || space->spare_epoch != space->file->epoch)
        return 0;
    space->spare.size = 0;
    header->size = spare.size;
    return spare.offset;
}

uint64_t space_claim(struct space *space, struct chunk_header *header)
{
    struct trace_file *file = space->file;
    uint64_t epoch = file->epoch;
    uint64_t offset = take_spare(space, header);
    if (offset || !trace_file_lock(file))
        return offset;
    struct file_header before = file->header;
    if (file->epoch == epoch)
        offset = find_room(space, header);
    else
        trace_file_fail(file, LOSS_FILE_REPLACED);
    if (offset) {
        file->header.kept += header->is_kept ? header->size : 0;
        if (!trace_file_write_header(file)) {
            file->header = before;
            offset = 0;
        }
    }
    trace_file_unlock(file);
    return offset;
}

bool space_reopen(struct space *space, uint64_t offset, const struct chunk_header *header,
                  bool *is_ours)
{
    struct trace_file *file = space->file;
    struct chunk_header found = {0};
    if (!trace_file_lock(file))
        return false;
    *is_ours = files_read(file->fd, offset, &found, sizeof found) &&
               checksum_is_chunk(&found, offset) && found.process == header->process &&
               found.kind == header->kind && found.stream == header->stream &&
               found.sequence == header->sequence;
    found.closed = CHUNK_OPEN;
    found.checksum = checksum_of_chunk(&found, offset);
    *is_ours = *is_ours && files_write(file->fd, offset, &found, sizeof found);
    trace_file_unlock(file);
    return true;
}

static void release(struct space *space, uint64_t offset, const struct chunk_header *header,
                    bool is_unwritten)
{
    struct trace_file *file = space->file;
    uint64_t epoch = file->epoch;
    if (!trace_file_lock(file))
        return;
    bool is_last = is_unwritten && offset + header->size == file->header.allocated &&
                   offset >= file->header.ring_next;
    if (file->epoch == epoch && (is_last || put_free(file, offset, header->size))) {
        file->header.kept -= header->is_kept ? smaller(header->size, file->header.kept) : 0;
        file->header.allocated -= is_last ? header->size : 0;
        if (trace_file_write_header(file) && is_last)
            files_resize(file->fd, offset);
    }
    trace_file_unlock(file);
}

void space_release(struct space *space, uint64_t offset, const struct chunk_header *header)
{
    release(space, offset, header, false);
}

void space_refuse(struct space *space, uint64_t offset, const struct chunk_header *header)
{
    release(space, offset, header, true);
    space->refused_ns = clock_ns(CLOCK_MONOTONIC);
    trace_file_fail(space->file, LOSS_DISK_FULL);
}

void space_spare(struct space *space, struct extent extent)
{
    if (space->spare.size && space->spare_epoch == space->file->epoch)
        space_release(space, space->spare.offset,
                      &(struct chunk_header){.size = space->spare.size});
    space->spare = extent;
    space->spare_epoch = space->file->epoch;
    if (extent.size)
        put_empty(space->file, extent.offset,
                  (struct chunk_header){.kind = CHUNK_FREE, .size = extent.size});
}
