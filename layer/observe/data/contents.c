#include "observe/data/contents.h"

#include "os/clock.h"
#include "os/locks.h"
#include "os/message.h"
#include "record/blob.h"
#include "record/facts.h"
#include "record/process.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define NO_ROOM "the trace reached its cap, which --max-size raises"
#define NO_MEMORY "memory ran out"

enum { FIRST_SLOTS = 1 << 10, MOST_SLOTS = 1 << 19, MOST_PROBES = 16 };

/* The pieces that are in the trace. In a full table a new one takes another's place, which is then
 * stored again if it comes back. */
static struct known {
    struct mutex lock;
    size_t count, used;
    struct slot {
        struct content_hash hash;
        uint32_t piece; /* 0 in a free one */
    } * slots;
} known;

static _Atomic uint32_t piece_count;
static atomic_bool has_ended;

struct content_hash contents_hash(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (struct content_hash){hash.low64, hash.high64};
}

static bool holds(const struct slot *slot, struct content_hash hash)
{
    return slot->hash.low == hash.low && slot->hash.high == hash.high;
}

static struct slot *slot_for(struct content_hash hash)
{
    for (size_t i = 0; i < MOST_PROBES; i++) {
        struct slot *slot = &known.slots[(hash.low + i) & (known.count - 1)];
        if (!slot->piece || holds(slot, hash))
            return slot;
    }
    return &known.slots[(hash.low + hash.high % MOST_PROBES) & (known.count - 1)];
}

static void grow(void)
{
    size_t old_count = known.count, count = old_count ? 2 * old_count : FIRST_SLOTS;
    struct slot *old = known.slots, *slots = calloc(count, sizeof *slots);
    if (!slots)
        return;
    known.slots = slots;
    known.count = count;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].piece)
            *slot_for(old[i].hash) = old[i];
    free(old);
}

static void remember(struct content_hash hash, uint32_t piece)
{
    mutex_lock(&known.lock);
    if (known.used++ >= known.count / 2 && known.count < MOST_SLOTS)
        grow();
    if (known.count)
        *slot_for(hash) = (struct slot){hash, piece};
    mutex_unlock(&known.lock);
}

static uint32_t recall(struct content_hash hash)
{
    mutex_lock(&known.lock);
    const struct slot *slot = known.count ? slot_for(hash) : NULL;
    uint32_t piece = slot && holds(slot, hash) ? slot->piece : 0;
    mutex_unlock(&known.lock);
    return piece;
}

/* Returns the piece's number, or 0 if there was no room. */
static uint32_t store_piece(const uint8_t *bytes, size_t size, struct content_hash hash)
{
    uint32_t piece = recall(hash);
    if (piece)
        return piece;
    piece = ++piece_count;
    if (!piece || !blob_store_as(format_piece_blob(piece), bytes, size))
        return 0;
    remember(hash, piece);
    return piece;
}

/* With `copy`, each piece goes by way of that. */
static bool store_pieces(const struct content *content, uint8_t *copy, uint32_t *pieces)
{
    size_t size = rows_size(&content->rows);
    for (size_t i = 0, at = 0; at < size; i++, at += DATA_PIECE) {
        size_t part = size - at < DATA_PIECE ? size - at : DATA_PIECE;
        const uint8_t *bytes = copy ? copy : content->rows.start + at;
        if (copy)
            rows_gather(&content->rows, at, copy, part);
        struct content_hash hash = contents_hash(bytes, part);
        if (content->hashes)
            content->hashes[i] = hash;
        if (!(pieces[i] = store_piece(bytes, part, hash)))
            return false;
    }
    return true;
}

/* Returns what went wrong, or NULL. */
static const char *add_pieces(struct note *note, const struct content *content, size_t size)
{
    size_t count = (size - 1) / DATA_PIECE + 1;
    bool is_copied = content->may_change || !rows_are_plain(&content->rows);
    uint8_t *copy = is_copied ? malloc(count > 1 ? DATA_PIECE : size) : NULL;
    uint32_t *pieces = calloc(count, sizeof *pieces);
    const char *problem = !pieces || (is_copied && !copy)        ? NO_MEMORY
                          : !store_pieces(content, copy, pieces) ? NO_ROOM
                                                                 : NULL;
    if (problem)
        contents_end(problem);
    else
        note_bytes(note, "pieces", pieces, count * sizeof *pieces);
    free(pieces);
    free(copy);
    return problem;
}

static void note_end(const char *reason, uint64_t ticks)
{
    struct note note = note_new("data-end");
    note_text(&note, "reason", reason);
    note_number(&note, "ticks", ticks);
    facts_add(&note);
}

void contents_add(struct note *note, struct content content)
{
    size_t size = rows_size(&content.rows);
    note_number(note, "size", size);
    if (has_ended) {
        note_text(note, "problem", "the data ends before it");
    } else if (!content.is_proven && !rows_are_readable(&content.rows)) {
        note_text(note, "problem", "the program's memory could not be read");
    } else if (size > DATA_LONGEST_INLINE) {
        note_text(note, "problem", add_pieces(note, &content, size));
    } else {
        uint8_t bytes[DATA_LONGEST_INLINE] = {0};
        rows_gather(&content.rows, 0, bytes, size);
        note_bytes(note, "bytes", bytes, size);
        if (content.hashes)
            *content.hashes = contents_hash(bytes, size);
    }
    if (has_ended && content.since)
        note_end(NULL, content.since);
}

void contents_record(struct note *note, struct thread *thread, uint64_t ticks)
{
    if (!note_write_as(note, &thread->stream, RECORD_DATA, ticks))
        contents_end("a record was lost");
    note_free(note);
}

void contents_end(const char *reason)
{
    if (atomic_exchange(&has_ended, true) || !process_is_recording())
        return;
    note_end(reason, clock_ticks());
    message_say("the program's data ends here, because %s. What came before can be replayed.",
                reason);
}

bool contents_have_ended(void)
{
    return has_ended;
}

void contents_check_room(void)
{
    if (!has_ended && blob_is_full())
        contents_end(NO_ROOM);
}

/* Another thread may have been changing the table, which is therefore left where it is. */
void contents_forget(void)
{
    known = (struct known){0};
    has_ended = false;
}
