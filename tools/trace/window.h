/* Reads a chunk's records through a buffer of bounded size. */
#pragma once

#include "common/format/cursor.h"
#include "trace/chunk.h"
#include <string.h>

enum {
    WINDOW_PEEK_SIZE =
        64, /* a whole short record, or the head and first few numbers of a long one */
    WINDOW_SMALLEST = 1 << 10,
    WINDOW_LARGEST = 128 << 10,
    WINDOW_LONGEST_RECORD = 16 << 20, /* the library writes a few megabytes at most */
};

struct window {
    struct chunk chunk;
    uint64_t ticks; /* of the last record taken */
    const uint8_t *at, *end;
    uint64_t end_position; /* of `end` in the chunk's content */
    bool is_abandoned;     /* the rest of the chunk is damaged, cut off or overwritten */
    uint8_t *buffer;
    size_t capacity, largest;
    GByteArray *spill; /* shared: holds the one record that is too long for its window */
};

struct record {
    unsigned kind;
    uint64_t ticks;
    uint64_t position;      /* in the chunk's content */
    size_t head_size, size; /* the head includes the time */
    struct cursor body;     /* after the time; until it is taken, perhaps only its first 48 bytes */
};

void window_init(struct window *window, size_t largest, GByteArray *spill);
void window_enter(struct window *window, const struct chunk *chunk);

/* Frees the buffer but keeps the place, so reading can go on. */
void window_release(struct window *window);

/* The general cases of the two functions below. */
bool window_peek_any(struct window *window, struct record *record);
bool window_take_long(struct window *window, struct record *record);

static inline size_t window_buffered(const struct window *window)
{
    return (size_t)(window->end - window->at);
}

/* Shows the next record. This and window_take() return false if there is none. */
__attribute__((always_inline)) static inline bool window_peek(struct window *window,
                                                              struct record *record)
{
    const uint8_t *at = window->at;
    size_t buffered = window_buffered(window);
    uint16_t head;
    if (buffered < WINDOW_PEEK_SIZE || window->is_abandoned)
        return window_peek_any(window, record);
    memcpy(&head, at, sizeof head);
    size_t length = head >> RECORD_LENGTH_SHIFT;
    if (length == RECORD_LONG)
        return window_peek_any(window, record);

    struct cursor body = {at + sizeof head, at + sizeof head + length, false};
    uint64_t ticks = window->ticks + cursor_varint(&body);
    if (body.broken)
        return window_peek_any(window, record);
    *record = (struct record){
        head & RECORD_KIND_MASK, ticks, window->end_position - buffered, (size_t)(body.at - at),
        sizeof head + length,    body};
    return true;
}

/* Completes the record's body, which lasts until any window with that spill is used again. */
static inline bool window_take(struct window *window, struct record *record)
{
    if (record->size > window_buffered(window))
        return window_take_long(window, record);
    window->at += record->size;
    window->ticks = record->ticks;
    return true;
}

/* Reports damage at a record, and gives up on the chunk. */
void window_reject(struct window *window, const struct record *record, const char *what);
