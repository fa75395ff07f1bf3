/* Reads a chunk's records through a buffer of bounded size. */
#pragma once

#include "common/format/cursor.h"
#include "trace/chunk.h"

enum {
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

/* Shows the next record. Both return false if there is none. */
bool window_peek(struct window *window, struct record *record);
/* Completes the record's body, which lasts until any window with that spill is used again. */
bool window_take(struct window *window, struct record *record);

/* Reports damage at a record, and gives up on the chunk. */
void window_reject(struct window *window, const struct record *record, const char *what);
