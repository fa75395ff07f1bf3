/* Bounded reading of a record's body. A read past the end gives 0 and marks the cursor, so callers
 * check once, when they are done. */
#pragma once

#include "common/format/format.h"

#include <stdbool.h>
#include <stddef.h>

enum { VARINT_MAX_SIZE = 10 };

struct cursor {
    const uint8_t *at, *end;
    bool broken;
};

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_break(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->broken = true;
}

static inline uint8_t cursor_byte(struct cursor *cursor)
{
    if (__builtin_expect(cursor->at < cursor->end, true))
        return *cursor->at++;
    cursor->broken = true;
    return 0;
}

__attribute__((always_inline)) static inline uint64_t cursor_varint(struct cursor *cursor)
{
    uint64_t value = cursor_byte(cursor);
    if (__builtin_expect(value < 0x80, true))
        return value;
    /* Each byte's high bit is added with it, and taken off again with the next. */
    uint64_t byte = cursor_byte(cursor);
    value += (byte - 1) << 7;
    if (byte < 0x80)
        return value;
    for (unsigned shift = 14; shift < 7 * VARINT_MAX_SIZE; shift += 7) {
        byte = cursor_byte(cursor);
        value += (byte - 1) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_break(cursor);
    return 0;
}

static inline int64_t cursor_signed(struct cursor *cursor)
{
    return format_unzigzag(cursor_varint(cursor));
}

/* Steps over `length` bytes, and returns them as a cursor of their own. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t length)
{
    if (length > cursor_left(cursor)) {
        cursor_break(cursor);
        return *cursor;
    }
    cursor->at += length;
    return (struct cursor){cursor->at - length, cursor->at, false};
}

static inline struct cursor cursor_bytes(struct cursor *cursor)
{
    return cursor_take(cursor, cursor_varint(cursor));
}
