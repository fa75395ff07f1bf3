/* A sequence of records with one writer: a thread's calls, or the process's facts. Writing a
 * record makes no system call, and takes no lock unless the chunk is full. */
#pragma once

#include "common/format/cursor.h"
#include "os/clock.h"
#include "os/shared.h"
#include "record/chunk.h"

#include <string.h>

enum {
    STREAM_VALUE_BYTES = 1 + VARINT_MAX_SIZE, /* room for any number or handle */
    STREAM_HEAD_BYTES = RECORD_HEAD_SIZE + sizeof(uint32_t) + VARINT_MAX_SIZE,
};

struct stream {
    uint8_t *cursor, *limit;    /* the free part of the chunk */
    struct chunk_header *chunk; /* `idle` when there is none */
    uint64_t last_ticks;
    uint64_t last_queued;
    uint64_t calls;
    uint64_t written;         /* bytes in the chunks so far */
    struct chunk_header idle; /* also the model for the next chunk's header */
    uint8_t next_way;
    uintptr_t handles[HANDLE_SLOTS];
};

void stream_init(struct stream *stream, enum chunk_kind kind, uint32_t number);

/* Moves to a chunk with at least `bytes` free. */
bool stream_refill(struct stream *stream, size_t bytes);

/* Lets go of the chunk. The next record opens another. */
void stream_close(struct stream *stream);

/* In a forked child: lets go of the parent's chunk without touching it. */
void stream_abandon(struct stream *stream, uint32_t number);

uint8_t *stream_put_long_number(uint8_t *at, uint64_t value);
uint8_t *stream_put_other_handle(struct stream *stream, uint8_t *at, uintptr_t handle);
uint8_t *stream_put_long_time(struct stream *stream, uint8_t *at, uint64_t ticks);
uint8_t *stream_widen(uint8_t *record, uint8_t *end);

SPECIALISED uint8_t *stream_put_number(uint8_t *at, uint64_t value)
{
    if (LIKELY(value < 0x80)) {
        *at = (uint8_t)value;
        return at + 1;
    }
    if (UNLIKELY(value >= 0x4000))
        return stream_put_long_number(at, value);
    at[0] = (uint8_t)(value | 0x80);
    at[1] = (uint8_t)(value >> 7);
    return at + 2;
}

SPECIALISED uint8_t *stream_put_signed(uint8_t *at, int64_t value)
{
    return stream_put_number(at, format_zigzag(value));
}

SPECIALISED uint8_t stream_handle_slot(uintptr_t handle)
{
    return (uint8_t)((uint64_t)handle * 0x9e3779b97f4a7c15U >> 57);
}

SPECIALISED uint8_t *stream_put_handle(struct stream *stream, uint8_t *at, uintptr_t handle)
{
    uint8_t slot = stream_handle_slot(handle);
    if (UNLIKELY(stream->handles[slot] != handle))
        return stream_put_other_handle(stream, at, handle);
    *at = slot;
    return at + 1;
}

/* Whether the chunk can take a record whose body needs at most `bytes` after its time. */
SPECIALISED bool stream_has_room(const struct stream *stream, size_t bytes)
{
    return (size_t)(stream->limit - stream->cursor) >= STREAM_HEAD_BYTES + bytes;
}

/* Starts a record for which there is room. */
SPECIALISED uint8_t *stream_open(struct stream *stream, unsigned kind, uint64_t ticks)
{
    uint8_t *at = stream->cursor;
    uint64_t elapsed = ticks - stream->last_ticks;
    memcpy(at, &(uint16_t){(uint16_t)kind}, RECORD_HEAD_SIZE);
    at += RECORD_HEAD_SIZE;
    if (UNLIKELY(elapsed >= 0x4000))
        return stream_put_long_time(stream, at, ticks);
    /* One byte or two, with no branch: gaps between calls fall on both sides of that line. */
    unsigned is_long = elapsed >= 0x80;
    stream->last_ticks = ticks;
    at[0] = (uint8_t)((elapsed & 0x7f) | is_long << 7);
    at[1] = (uint8_t)(elapsed >> 7);
    return at + 1 + is_long;
}

/* Starts a record whose body needs at most `bytes` after its time. NULL means no room. */
SPECIALISED uint8_t *stream_begin(struct stream *stream, unsigned kind, uint64_t ticks,
                                  size_t bytes)
{
    if (UNLIKELY(!stream_has_room(stream, bytes)) &&
        !stream_refill(stream, STREAM_HEAD_BYTES + bytes))
        return NULL;
    return stream_open(stream, kind, ticks);
}

/* The writer copies only `committed` bytes, so a kill never exposes half a record. */
SPECIALISED void stream_publish(struct stream *stream, uint8_t *end)
{
    stream->cursor = end;
    shared_publish(&stream->chunk->committed, (uint32_t)(end - chunk_content(stream->chunk)));
}

/* Ends the record that was started. */
SPECIALISED void stream_commit(struct stream *stream, uint8_t *end)
{
    uint8_t *record = stream->cursor;
    size_t length = (size_t)(end - record) - RECORD_HEAD_SIZE;
    if (UNLIKELY(length >= RECORD_LONG)) {
        end = stream_widen(record, end);
        length = RECORD_LONG;
    }
    record[1] |= (uint8_t)(length << (RECORD_LENGTH_SHIFT - 8));
    stream_publish(stream, end);
}
