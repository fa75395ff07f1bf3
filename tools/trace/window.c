#include "trace/window.h"

#include "common/format/record.h"

#include <string.h>

void window_init(struct window *window, size_t largest, GByteArray *spill)
{
    *window = (struct window){.largest = largest, .spill = spill};
}

static uint64_t position(const struct window *window)
{
    return window->end_position - window_buffered(window);
}

static void move_to(struct window *window, uint64_t where)
{
    window->at = window->end = window->buffer;
    window->end_position = where;
}

void window_enter(struct window *window, const struct chunk *chunk)
{
    window->chunk = *chunk;
    window->ticks = chunk->header.base_ticks;
    window->is_abandoned = false;
    move_to(window, 0);
}

void window_release(struct window *window)
{
    uint64_t where = position(window);
    g_clear_pointer(&window->buffer, g_free);
    window->capacity = 0;
    move_to(window, where);
}

static bool abandon(struct window *window)
{
    window->is_abandoned = true;
    window->at = window->end;
    return false;
}

void window_reject(struct window *window, const struct record *record, const char *what)
{
    source_report_damage(window->chunk.source, chunk_locate(&window->chunk, record->position),
                         what);
    abandon(window);
}

/* A ring may overwrite the chunk at any moment, so its header is checked after the bytes are in. */
static size_t read_content(struct window *window, uint64_t where, uint8_t *buffer, size_t size)
{
    struct chunk chunk = window->chunk;
    uint64_t offset = chunk_locate(&chunk, where);
    size_t got = source_read(chunk.source, offset, buffer, size);
    if (got < size && !chunk.source->is_cut)
        source_report_damage(chunk.source, offset + got, "it cannot be read");
    return chunk_is_there(&chunk) ? got : 0;
}

static void fill(struct window *window)
{
    uint64_t where = position(window);
    size_t size = (size_t)MIN(window->chunk.header.committed - where, window->largest);
    if (size > window->capacity) {
        window_release(window);
        window->buffer = g_malloc(size);
        window->capacity = size;
    }
    size_t got = read_content(window, where, window->buffer, size);
    window->at = window->buffer;
    window->end = window->buffer + got;
    window->end_position = where + got;
}

bool window_peek_any(struct window *window, struct record *record)
{
    record->position = position(window);
    if (window->is_abandoned || record->position >= window->chunk.header.committed)
        return false;
    uint64_t left = window->chunk.header.committed - record->position;
    size_t needed = (size_t)MIN(left, WINDOW_PEEK_SIZE);
    if (window_buffered(window) < needed)
        fill(window);

    struct cursor cursor = {window->at, window->end, false};
    uint32_t length;
    unsigned head = record_read_head(&cursor, &length);
    record->kind = head & RECORD_KIND_MASK;
    record->size = (size_t)(cursor.at - window->at) + length;
    if (window_buffered(window) < MIN(needed, record->size) ||
        (cursor.broken && window_buffered(window) < needed))
        return abandon(window);

    cursor.end = cursor.at + MIN(length, cursor_left(&cursor));
    record->ticks = window->ticks + cursor_varint(&cursor);
    record->head_size = (size_t)(cursor.at - window->at);
    record->body = cursor;
    if (cursor.broken || record->size > left || length > WINDOW_LONGEST_RECORD) {
        window_reject(window, record, "a record has an impossible length");
        return false;
    }
    return true;
}

static const uint8_t *load_long(struct window *window, const struct record *record)
{
    if (record->size <= window->largest) {
        fill(window);
        if (window_buffered(window) < record->size)
            return NULL;
        window->at += record->size;
        return window->buffer;
    }
    g_byte_array_set_size(window->spill, (guint)record->size);
    move_to(window, record->position + record->size);
    size_t got = read_content(window, record->position, window->spill->data, record->size);
    return got == record->size ? window->spill->data : NULL;
}

bool window_take_long(struct window *window, struct record *record)
{
    const uint8_t *start = load_long(window, record);
    if (!start)
        return abandon(window);
    record->body = (struct cursor){start + record->head_size, start + record->size, false};
    window->ticks = record->ticks;
    return true;
}
