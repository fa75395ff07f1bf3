/* Appends the format's encodings to an array of bytes. */
#pragma once

#include "common/containers/array.h"
#include "common/format/cursor.h"

#include <string.h>

static inline void bytes_put(struct array *out, const void *bytes, size_t size)
{
    if (size)
        memcpy(array_extend(out, 1, size), bytes, size);
}

static inline void bytes_put_varint(struct array *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        ARRAY_ADD(out, uint8_t) = (uint8_t)(value | 0x80);
    ARRAY_ADD(out, uint8_t) = (uint8_t)value;
}

/* With their length first. */
static inline void bytes_put_counted(struct array *out, const struct array *bytes)
{
    bytes_put_varint(out, bytes->count);
    bytes_put(out, bytes->items, bytes->count);
}

static inline struct cursor bytes_cursor(const void *bytes, size_t size)
{
    return (struct cursor){bytes, size ? (const uint8_t *)bytes + size : bytes, false};
}

/* For a few bytes, where a call of memcmp() would cost more than the comparison. */
static inline bool bytes_are_same(const uint8_t *a, const uint8_t *b, size_t size)
{
    enum { WORD = sizeof(uint64_t) };
    if (size < WORD || size > 2 * WORD)
        return memcmp(a, b, size) == 0;
    return memcmp(a, b, WORD) == 0 && memcmp(a + size - WORD, b + size - WORD, WORD) == 0;
}
