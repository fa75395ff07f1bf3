#include "record/chunk.h"

#include "os/locks.h"
#include "os/shared.h"
#include "record/link.h"

#include <string.h>

enum {
    WORD_UNITS = 64,
    WORDS = SPOOL_UNITS / WORD_UNITS,
    OPEN_SHARE = 8, /* an idle thread holds its chunk, so chunks shrink as threads multiply */
};

/* Under LOCK_SPOOL. */
static struct spool *spool;
static size_t unit_count;
static uint64_t used[WORDS]; /* a bit for each unit */
static uint32_t returned_count;

static _Atomic uint32_t closed_count;
static _Atomic uint64_t refused_at; /* 1 more than the beat of a stuck writer with a full spool */

static uint64_t low_bits(size_t count)
{
    return count < WORD_UNITS ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static void toggle(size_t unit, size_t count)
{
    for (size_t part; count; unit += part, count -= part) {
        part = WORD_UNITS - unit % WORD_UNITS;
        part = part < count ? part : count;
        used[unit / WORD_UNITS] ^= low_bits(part) << unit % WORD_UNITS;
    }
}

void chunk_begin(struct spool *fresh, size_t size)
{
    spool = fresh;
    unit_count = size / SPOOL_UNIT;
    refused_at = 0;
    closed_count = 0;
    returned_count = 0;
    memset(used, 0, sizeof used);
    toggle(0, SPOOL_FIRST_UNIT);
}

static void take_back(void)
{
    for (uint32_t count = spool->returned_count; returned_count != count; returned_count++) {
        size_t unit = spool->returned[returned_count % SPOOL_UNITS];
        struct chunk_header *chunk = spool_chunk(spool, unit);
        /* The order after its last thread runs through the writer, where no checker sees it. */
        (void)atomic_load_explicit((_Atomic uint16_t *)&chunk->closed, memory_order_acquire);
        toggle(unit, (size_t)chunk->size / SPOOL_UNIT);
    }
}

/* The lowest free run, so that the same few pages go round. A count is a power of two within one
 * word, or whole words. Returns 0 if there is none. */
static size_t find(size_t count)
{
    size_t free_words = 0;
    for (size_t word = 0; word < unit_count / WORD_UNITS; word++) {
        free_words = used[word] ? 0 : free_words + 1;
        if (free_words * WORD_UNITS >= count)
            return (word + 1 - free_words) * WORD_UNITS;
        for (size_t bit = 0; count < WORD_UNITS && ~used[word] && bit < WORD_UNITS; bit += count)
            if (!(used[word] >> bit & low_bits(count)))
                return word * WORD_UNITS + bit;
    }
    return 0;
}

static size_t units_for(size_t bytes)
{
    size_t count = 1;
    while (count * SPOOL_UNIT < bytes)
        count += count < WORD_UNITS ? count : WORD_UNITS;
    return count;
}

static struct chunk_header *try_opening(const struct chunk_header *model, size_t least,
                                        size_t wanted, bool *may_wait)
{
    take_back();
    uint32_t opened = spool->opened_count, closed = closed_count;
    size_t share = unit_count / OPEN_SHARE / (opened - closed + 1), count = units_for(wanted);
    while (count > 1 && (count > share || count * SPOOL_UNIT > spool->largest_chunk))
        count = units_for(count / 2 * SPOOL_UNIT);
    count = count < least ? least : count;
    size_t unit = find(count);
    *may_wait = closed != returned_count;
    if (!unit && !*may_wait)
        unit = find(count = least);
    if (!unit)
        return NULL;
    toggle(unit, count);
    struct chunk_header *chunk = spool_chunk(spool, unit);
    *chunk = *model;
    chunk->size = count * SPOOL_UNIT;
    spool->opened[opened % SPOOL_UNITS] = (uint16_t)unit;
    spool->opened_count = opened + 1;
    return chunk;
}

struct chunk_header *chunk_open(const struct chunk_header *model, size_t needed, size_t wanted)
{
    link_report();
    if (needed > unit_count * SPOOL_UNIT || refused_at == (uint64_t)spool->beat + 1)
        return NULL;
    for (unsigned steps = 0;; steps++) {
        uint32_t beat = spool->beat;
        bool may_wait;
        lock_take(LOCK_SPOOL);
        struct chunk_header *chunk =
            try_opening(model, units_for(sizeof *model + needed), wanted, &may_wait);
        lock_drop(LOCK_SPOOL);
        if (chunk || !may_wait)
            return chunk;
        /* A writer that has run out of memory takes steps, and hands nothing back. */
        if (steps == 2 * SPOOL_UNITS || !link_await(beat)) {
            *shared_half(&spool->state.loss) = LOSS_WRITER_STUCK;
            refused_at = (uint64_t)beat + 1;
            return NULL;
        }
    }
}

void chunk_close(struct chunk_header *chunk)
{
    closed_count++;
    atomic_store_explicit((_Atomic uint16_t *)&chunk->closed, CHUNK_CLOSED, memory_order_release);
}
