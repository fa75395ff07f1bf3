#include "record/note.h"

#include "record/process.h"

#include <stdlib.h>

enum { FIRST_ROOM = 128 };

static void append(struct note *note, const void *data, size_t size)
{
    if (!note->broken && size > note->room - note->size) {
        size_t room = 2 * note->room + size + FIRST_ROOM;
        uint8_t *bytes = realloc(note->bytes, room);
        note->broken = !bytes;
        if (bytes) {
            note->bytes = bytes;
            note->room = room;
        }
    }
    if (!note->broken && size) {
        memcpy(note->bytes + note->size, data, size);
        note->size += size;
    }
}

static void append_number(struct note *note, uint64_t value)
{
    uint8_t bytes[VARINT_MAX_SIZE];
    append(note, bytes, (size_t)(stream_put_number(bytes, value) - bytes));
}

static void append_bytes(struct note *note, const void *data, size_t size)
{
    append_number(note, size);
    append(note, data, size);
}

static void append_key(struct note *note, enum note_field type, const char *key)
{
    append_number(note, type);
    append_bytes(note, key, strlen(key));
}

struct note note_new(const char *name)
{
    struct note note = {0};
    append_bytes(&note, name, strlen(name));
    return note;
}

void note_number(struct note *note, const char *key, uint64_t value)
{
    append_key(note, FIELD_NUMBER, key);
    append_number(note, value);
}

void note_signed(struct note *note, const char *key, int64_t value)
{
    append_key(note, FIELD_SIGNED, key);
    append_number(note, format_zigzag(value));
}

void note_bytes(struct note *note, const char *key, const void *data, size_t size)
{
    append_key(note, FIELD_BYTES, key);
    append_bytes(note, data, size);
}

void note_text(struct note *note, const char *key, const char *text)
{
    if (text)
        note_bytes(note, key, text, strlen(text));
}

bool note_write_as(const struct note *note, struct stream *stream, enum record_kind kind,
                   uint64_t ticks)
{
    uint8_t *at = note->broken ? NULL : stream_begin(stream, kind, ticks, note->size);
    if (at)
        stream_commit(stream, mempcpy(at, note->bytes, note->size));
    else
        process_count(&process_state()->lost_records);
    return at;
}

bool note_write(const struct note *note, struct stream *stream)
{
    return note_write_as(note, stream, RECORD_NOTE, clock_ticks());
}

void note_free(struct note *note)
{
    free(note->bytes);
    *note = (struct note){0};
}
