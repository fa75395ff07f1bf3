#include "trace/scan.h"

#include "common/format/checksum.h"
#include "trace/process_index.h"
#include "trace/writers.h"

#include <string.h>

enum { FIRST_READ = 256, LONGEST_READ = 64 << 10 };

/* Reads little at a chunk, and more and more while it walks through zeros or damage. */
struct scanner {
    struct source *source;
    GHashTable *processes;
    bool takes_calls;
    uint64_t settled; /* the end of the last chunk or damage; only zeros have followed */
    uint64_t suspect; /* where something that is not a chunk was last found */
    uint64_t chain;   /* a chunk's start that was reached from the file's own */
    uint64_t start;
    size_t length;
    uint8_t bytes[LONGEST_READ];
};

/* Pads with zeros what the file lacks, and returns how much it has. */
static size_t read_header(struct scanner *scanner, uint64_t offset, struct chunk_header *header)
{
    uint64_t end = scanner->start + scanner->length;
    if (offset < scanner->start || offset + sizeof *header > end) {
        size_t wanted =
            offset <= end ? CLAMP(2 * scanner->length, FIRST_READ, LONGEST_READ) : FIRST_READ;
        scanner->start = offset;
        scanner->length = source_read(scanner->source, offset, scanner->bytes, wanted);
        end = offset + scanner->length;
    }
    size_t length = (size_t)MIN(sizeof *header, end - offset);
    *header = (struct chunk_header){0};
    memcpy(header, scanner->bytes + (offset - scanner->start), length);
    return length;
}

static void add_hole(struct source *source, uint64_t start, uint64_t end)
{
    GArray *holes = source->holes;
    struct hole *last = holes->len ? &g_array_index(holes, struct hole, holes->len - 1) : NULL;
    if (last && last->end == start)
        last->end = end;
    else
        g_array_append_vals(holes, &(struct hole){start, end}, 1);
}

/* A chunk may run past the end of a cut file, but not past what writers claimed. */
static bool has_sound_size(struct source *source, uint64_t offset, uint64_t size)
{
    if (size < sizeof(struct chunk_header) || size % FORMAT_ALIGNMENT || size > INT64_MAX - offset)
        return false;
    if (offset + size > source->size)
        source_measure(source);
    return offset + size <= source->size ||
           offset + size - source->header.size <= source->header.claimed;
}

static bool is_blank(const struct chunk_header *header)
{
    static const uint8_t zeros[FORMAT_ALIGNMENT];
    return memcmp(header, zeros, sizeof zeros) == 0;
}

/* While the scan walked through zeros, a writer may have begun a chunk behind it and overtaken it.
 * So only what is found twice is damage. */
static uint64_t meet_stray_bytes(struct scanner *scanner, uint64_t offset)
{
    struct source *source = scanner->source;
    if (offset == scanner->suspect || source->is_damaged) {
        source_report_damage(source, offset, "no chunk starts there");
        return scanner->settled = offset + FORMAT_ALIGNMENT;
    }
    if (scanner->settled < offset)
        g_array_index(source->holes, struct hole, source->holes->len - 1).end = scanner->settled;
    scanner->suspect = offset;
    scanner->start = scanner->length = 0;
    return scanner->settled;
}

/* Deals with what is at an offset, and returns where to go on. */
static uint64_t scan_at(struct scanner *scanner, uint64_t offset)
{
    struct source *source = scanner->source;
    struct chunk_header header;
    size_t length = read_header(scanner, offset, &header);
    bool is_chunk = header.magic == FORMAT_CHUNK_MAGIC;

    if (length < sizeof header && offset + length < source->size) {
        source_report_damage(source, offset + length, "it cannot be read");
    } else if (is_blank(&header)) {
        add_hole(source, offset, offset + FORMAT_ALIGNMENT);
        return offset + FORMAT_ALIGNMENT;
    } else if (length < sizeof header) {
        source_report_cut(source, offset + sizeof header);
    } else if ((is_chunk || header.magic == 0) && has_sound_size(source, offset, header.size)) {
        if (offset + header.size > source->size)
            source_report_cut(source, offset + header.size);
        /* With no magic or no process yet, a writer is making it, or was killed doing so. */
        if (!is_chunk || !header.process || (header.kind == CHUNK_CALLS && !scanner->takes_calls) ||
            !process_index_add(scanner->processes, source, offset, &header))
            add_hole(source, offset, offset + header.size);
        return scanner->settled = offset + header.size;
    } else {
        return meet_stray_bytes(scanner, offset);
    }
    return scanner->settled = offset + FORMAT_ALIGNMENT;
}

/* A ring may have put one chunk over a hole and its neighbour while a scan was under way. The hole
 * that the neighbour then leaves starts inside that chunk. */
static bool is_within_chunk(struct scanner *scanner, uint64_t offset)
{
    struct chunk_header header;
    while (scanner->chain < offset &&
           source_read_chunk_header(scanner->source, scanner->chain, &header))
        scanner->chain += header.size;
    return scanner->chain > offset;
}

/* Format 2 has no gaps between chunks, and no chunk that is half made. */
static uint64_t scan_checked_at(struct scanner *scanner, uint64_t offset)
{
    struct source *source = scanner->source;
    struct chunk_header header;
    size_t length = read_header(scanner, offset, &header);
    bool is_chunk = length == sizeof header && checksum_is_chunk(&header, offset);
    if (!is_chunk && source->has_writers && offset == scanner->settled)
        is_chunk = source_read_chunk_header(source, offset, &header);
    if (!is_chunk) {
        if ((source->has_writers && offset >= source->header.allocated) ||
            source_is_shifting(source))
            add_hole(source, offset, offset + FORMAT_ALIGNMENT);
        else if (source->had_writers && is_within_chunk(scanner, offset))
            return scanner->settled = scanner->chain;
        else if (length == sizeof header || !source->is_cut)
            source_report_damage(source, offset, "no chunk starts there");
        return offset + FORMAT_ALIGNMENT;
    }
    if (offset + header.size > source->size)
        source_measure(source);
    if (offset + header.size > source->size || header.kind == CHUNK_FREE ||
        (header.kind == CHUNK_CALLS && !scanner->takes_calls) ||
        !process_index_add(scanner->processes, source, offset, &header))
        add_hole(source, offset, offset + header.size);
    return scanner->settled = offset + header.size;
}

static uint64_t scan_range(struct scanner *scanner, uint64_t offset, uint64_t end)
{
    scanner->settled = offset;
    while (offset < end)
        offset = source_has_checksums(scanner->source) ? scan_checked_at(scanner, offset)
                                                       : scan_at(scanner, offset);
    return offset;
}

static void find_chunks(struct scanner *scanner, bool takes_calls)
{
    struct source *source = scanner->source;
    scanner->takes_calls = takes_calls;
    scanner->suspect = scanner->start = scanner->length = 0;
    scanner->chain = source->header.size;
    source_measure(source);

    g_autoptr(GArray) holes = source->holes;
    source->holes = g_array_new(false, false, sizeof(struct hole));
    uint64_t reached = 0;
    for (guint i = 0; i < holes->len; i++) {
        struct hole hole = g_array_index(holes, struct hole, i);
        reached = scan_range(scanner, MAX(hole.start, reached), MIN(hole.end, source->size));
    }
    source->scanned = scan_range(scanner, MAX(source->scanned, reached), source->size);
}

static gint order_holes(gconstpointer a, gconstpointer b)
{
    return ORDER(((const struct hole *)a)->start, ((const struct hole *)b)->start);
}

/* Rereads the headers that can change, and makes a hole of each chunk that a ring has taken. */
static void poll_chunks(const struct scanner *scanner, bool takes_growth)
{
    struct source *source = scanner->source;
    for (guint i = 0; i < source->chunks->len;) {
        struct chunk *chunk = source->chunks->pdata[i];
        bool may_grow = takes_growth && chunk_may_grow(chunk) && chunk->header.kind == CHUNK_CALLS;
        bool may_go = source->header.ring_next || chunk->header.kind == CHUNK_TOTALS;
        if (may_grow ? chunk_reread(chunk) : !may_go || chunk_is_there(chunk)) {
            i++;
            continue;
        }
        add_hole(source, chunk->offset, chunk->offset + chunk->header.size);
        process_index_drop(scanner->processes, chunk);
        g_ptr_array_remove_index_fast(source->chunks, i);
    }
    g_array_sort(source->holes, order_holes);
}

/* The order makes a consistent picture of a live trace. Chunks are measured after their successors
 * were found, so no tail is missed; and facts are sought last, so no call lacks them. */
void scan_source(struct source *source, GHashTable *processes)
{
    source_look_again(source, writers_exist(source));
    if (source->is_replaced)
        return;
    struct scanner *scanner = g_new(struct scanner, 1);
    scanner->source = source;
    scanner->processes = processes;
    poll_chunks(scanner, false);
    find_chunks(scanner, true);
    if (!source->pack) {
        poll_chunks(scanner, true);
        poll_chunks(scanner, false);
        find_chunks(scanner, false);
    }
    g_free(scanner);
}
