/* Appends protobuf's wire format to a buffer, with no schema and no message held in memory. */
#pragma once

#include "output/line.h"

enum protobuf_wire { PROTOBUF_VARINT = 0, PROTOBUF_FIXED64 = 1, PROTOBUF_SIZED = 2 };
enum { PROTOBUF_LONGEST_VARINT = 10, PROTOBUF_LONGEST_PAIR = 2 * PROTOBUF_LONGEST_VARINT };

static inline size_t protobuf_encode(char *bytes, uint64_t number)
{
    size_t length = 0;
    for (; number >= 0x80; number >>= 7)
        bytes[length++] = (char)(number | 0x80);
    bytes[length] = (char)number;
    return length + 1;
}

/* A field's key, and the varint that follows it. The first returns their end. */
static inline char *protobuf_put_pair(char *bytes, unsigned field, enum protobuf_wire wire,
                                      uint64_t number)
{
    bytes += protobuf_encode(bytes, field << 3 | wire);
    return bytes + protobuf_encode(bytes, number);
}

static inline void protobuf_pair(GString *out, unsigned field, enum protobuf_wire wire,
                                 uint64_t number)
{
    line_end_at(out, protobuf_put_pair(line_room(out, PROTOBUF_LONGEST_PAIR), field, wire, number));
}

static inline void protobuf_number(GString *out, unsigned field, uint64_t number)
{
    protobuf_pair(out, field, PROTOBUF_VARINT, number);
}

static inline void protobuf_fixed64(GString *out, unsigned field, uint64_t number)
{
    char key[PROTOBUF_LONGEST_VARINT];
    uint64_t little = GUINT64_TO_LE(number);
    line_bytes(out, key, protobuf_encode(key, field << 3 | PROTOBUF_FIXED64));
    line_bytes(out, (const char *)&little, sizeof little);
}

static inline void protobuf_text(GString *out, unsigned field, const char *text)
{
    protobuf_pair(out, field, PROTOBUF_SIZED, strlen(text));
    line_text(out, text);
}

/* These two enclose a message or a string. The first leaves one byte for its length, and the
 * second makes room for more in the rare case that it needs them. */
static inline size_t protobuf_open(GString *out, unsigned field)
{
    protobuf_pair(out, field, PROTOBUF_SIZED, 0);
    return out->len;
}

static inline void protobuf_close(GString *out, size_t start)
{
    if (G_LIKELY(out->len - start < 0x80)) {
        out->str[start - 1] = (char)(out->len - start);
        return;
    }
    char length[PROTOBUF_LONGEST_VARINT];
    size_t width = protobuf_encode(length, out->len - start);
    out->str[start - 1] = length[0];
    g_string_insert_len(out, (gssize)start, length + 1, (gssize)width - 1);
}
