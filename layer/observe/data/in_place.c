#include "observe/data/in_place.h"

#include "os/clock.h"
#include "os/locks.h"
#include "os/readable.h"
#include "state/allocations.h"

#include <stdlib.h>
#include <string.h>

struct in_place {
    struct object object;
    const uint8_t *start;
    size_t size;
    cl_mem handle;
    unsigned generation;
    size_t writer_count; /* under `busy_lock`, as are the next two */
    struct in_place *next_busy, **busy_link;
    struct mutex lock; /* for the rest, and held while the memory is read */
    bool is_gone;
    unsigned *writers;            /* for each piece: the commands in flight that may change it */
    struct content_hash hashes[]; /* for each piece: what a replay has there */
};

struct writer {
    struct command_rider rider;
    struct in_place_part part;
};

/* Those of memory objects that have writers, whose counts change under this lock too. */
static struct in_place *busy;
static struct mutex busy_lock;

static atomic_size_t live_count;
static _Atomic uintptr_t lowest = UINTPTR_MAX, highest; /* of all such allocations so far */
static atomic_bool has_seen_pointers;
static unsigned generation; /* counts forks, after which a lock may be held for ever */

static size_t pieces_in(size_t size)
{
    return (size + DATA_PIECE - 1) / DATA_PIECE;
}

static void widen_bounds(uintptr_t start, size_t size)
{
    lock_take(LOCK_OBJECTS);
    lowest = start < lowest ? start : lowest;
    highest = start + size > highest ? start + size : highest;
    lock_drop(LOCK_OBJECTS);
}

struct in_place *in_place_new(const void *start, size_t size, cl_mem handle)
{
    size_t count = pieces_in(size);
    struct in_place *memory = objects_new(
        OBJECT_NONE, sizeof *memory + count * (sizeof *memory->hashes + sizeof(unsigned)), NULL);
    if (!memory)
        return NULL;
    memory->start = start;
    memory->size = size;
    memory->handle = handle;
    memory->generation = generation;
    memory->writers = (unsigned *)(memory->hashes + count);
    if (!handle)
        widen_bounds((uintptr_t)start, size);
    live_count++;
    return memory;
}

struct content_hash *in_place_hashes(struct in_place *memory)
{
    return memory->hashes;
}

void in_place_abandon(struct in_place *memory)
{
    if (memory->generation != generation)
        return;
    mutex_lock(&memory->lock);
    live_count -= !memory->is_gone;
    memory->is_gone = true;
    mutex_unlock(&memory->lock);
}

static struct rows rows_of(const struct in_place *memory, size_t first, size_t end)
{
    size_t stop = end < pieces_in(memory->size) ? end * DATA_PIECE : memory->size;
    return rows_plain(memory->start + first * DATA_PIECE, stop - first * DATA_PIECE);
}

static bool has_changed(const struct in_place *memory, size_t piece)
{
    struct rows rows = rows_of(memory, piece, piece + 1);
    if (memory->writers[piece] || !readable_bytes(rows.start, rows.width))
        return false;
    struct content_hash hash = contents_hash(rows.start, rows.width);
    return memcmp(&hash, &memory->hashes[piece], sizeof hash) != 0;
}

static void record_pieces(struct in_place *memory, size_t first, size_t end, const char *name,
                          struct thread *thread)
{
    struct rows rows = rows_of(memory, first, end);
    struct note note = note_new(name);
    if (memory->handle) {
        note_number(&note, "memory", (uintptr_t)memory->handle);
        note_number(&note, "offset", first * DATA_PIECE);
    } else {
        note_number(&note, "address", (uintptr_t)rows.start);
    }
    contents_add(&note, (struct content){rows, .is_proven = true, .may_change = true,
                                         .hashes = memory->hashes + first});
    contents_record(&note, thread, clock_ticks());
    in_place_seek_pointers(&rows);
}

/* Under the lock. Records each run of pieces that have changed, and that no command is changing. */
static void record_changes(struct in_place_part part, const char *name, struct thread *thread)
{
    struct in_place *memory = part.whole;
    size_t end = memory->is_gone || contents_have_ended() ? 0 : pieces_in(part.offset + part.size);
    for (size_t first = part.offset / DATA_PIECE, at = first; first < end; first = ++at) {
        while (at < end && has_changed(memory, at))
            at++;
        if (at > first)
            record_pieces(memory, first, at, name, thread);
    }
}

static void count_writer(struct in_place_part part, int change)
{
    struct in_place *memory = part.whole;
    mutex_lock(&busy_lock);
    for (size_t i = part.offset / DATA_PIECE; i < pieces_in(part.offset + part.size); i++)
        memory->writers[i] += (unsigned)change;
    memory->writer_count += (size_t)change;
    if (memory->handle && !memory->writer_count) {
        if ((*memory->busy_link = memory->next_busy))
            memory->next_busy->busy_link = memory->busy_link;
    } else if (memory->handle && change > 0 && memory->writer_count == 1) {
        memory->busy_link = &busy;
        if ((memory->next_busy = busy))
            busy->busy_link = &memory->next_busy;
        busy = memory;
    }
    mutex_unlock(&busy_lock);
}

static bool is_changing(const struct in_place *memory, const struct rows *rows)
{
    struct rows all = rows_plain(memory->start, memory->size);
    for (size_t i = 0, count = rows_overlap(&all, rows) ? pieces_in(memory->size) : 0; i < count;
         i++) {
        struct rows piece = rows_of(memory, i, i + 1);
        if (memory->writers[i] && rows_overlap(&piece, rows))
            return true;
    }
    return false;
}

bool in_place_is_changing(const struct rows *rows)
{
    mutex_lock(&busy_lock);
    const struct in_place *at = busy;
    while (at && !is_changing(at, rows))
        at = at->next_busy;
    mutex_unlock(&busy_lock);
    return at;
}

struct rows in_place_rows(struct in_place_part part)
{
    if (!part.whole || part.offset >= part.whole->size)
        return rows_plain(NULL, 0);
    size_t rest = part.whole->size - part.offset;
    return rows_plain(part.whole->start + part.offset, part.size < rest ? part.size : rest);
}

static void settle(struct command_rider *rider, struct thread *thread, bool has_run)
{
    struct in_place_part part = ((struct writer *)rider)->part;
    mutex_lock(&part.whole->lock);
    count_writer(part, -1);
    if (has_run)
        record_changes(part, "got", thread);
    mutex_unlock(&part.whole->lock);
    objects_drop(part.whole);
    free(rider);
}

void in_place_use(struct in_place_part part, bool writes, struct thread *thread,
                  struct command_rider **riders)
{
    struct in_place *memory = part.whole;
    if (!memory || memory->generation != generation || part.offset >= memory->size)
        return;
    part.size = in_place_rows(part).width;
    struct writer *writer = writes ? malloc(sizeof *writer) : NULL;
    mutex_lock(&memory->lock);
    record_changes(part, "given", thread);
    if (writer)
        count_writer(part, 1);
    mutex_unlock(&memory->lock);
    if (writer) {
        objects_use(memory);
        *writer = (struct writer){{*riders, settle}, part};
        *riders = &writer->rider;
    } else if (writes) {
        contents_end("memory ran out");
    }
}

bool in_place_any(void)
{
    return live_count;
}

bool in_place_may_hold(uintptr_t address)
{
    return address >= lowest && address < highest;
}

static bool has_pointer(const uint8_t *bytes, size_t size)
{
    uintptr_t low = lowest, span = highest - low, word;
    for (size_t at = 0; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word - low < span && allocations_hold(word))
            return true;
    }
    return false;
}

void in_place_seek_pointers(const struct rows *rows)
{
    if (highest && !has_seen_pointers && rows_are_plain(rows) &&
        has_pointer(rows->start, rows_size(rows)))
        has_seen_pointers = true;
}

bool in_place_has_seen_pointers(void)
{
    return has_seen_pointers;
}

void in_place_forget(void)
{
    generation++;
    busy = NULL;
    busy_lock = (struct mutex){0};
    live_count = 0;
}
