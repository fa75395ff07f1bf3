#include "common/format/note.h"

#include "common/containers/heap.h"

enum {
    MAX_FIELDS = 1 << 14,         /* fields are searched one by one, and often */
    MAX_PROCESS_FIELDS = 1 << 20, /* the longest command line fits */
};

struct raw_field {
    uint8_t type;
    struct cursor key, text;
    uint64_t number;
};

/* A type that is not known has no known length, so it ends the note. */
__attribute__((always_inline)) static inline bool next_field(struct cursor *body,
                                                             struct raw_field *field)
{
    if (cursor_left(body) == 0)
        return false;
    *field = (struct raw_field){.type = cursor_byte(body)};
    field->key = cursor_bytes(body);
    field->text = cursor_take(body, 0);
    if (field->type == FIELD_NUMBER)
        field->number = cursor_varint(body);
    else if (field->type == FIELD_SIGNED)
        field->number = (uint64_t)cursor_signed(body);
    else if (field->type == FIELD_BYTES)
        field->text = cursor_bytes(body);
    else
        return false;
    return !body->broken;
}

static const char *copy_text(char **space, struct cursor text)
{
    char *copy = *space;
    size_t length = cursor_left(&text);
    memcpy(copy, text.at, length);
    copy[length] = '\0';
    *space += length + 1;
    return copy;
}

/* Each text's length prefix makes room for its NUL. */
size_t note_size(size_t body_size, size_t field_count)
{
    return sizeof(struct ocltrace_note) + field_count * sizeof(struct ocltrace_field) + body_size;
}

bool note_is_named(struct cursor body, const char *name)
{
    struct cursor found = cursor_bytes(&body);
    return cursor_left(&found) == strlen(name) && memcmp(found.at, name, strlen(name)) == 0;
}

struct ocltrace_note *note_parse(struct cursor body, int64_t time_ns)
{
    size_t body_size = cursor_left(&body),
           most = note_is_named(body, "process") ? MAX_PROCESS_FIELDS : MAX_FIELDS;
    struct cursor name = cursor_bytes(&body), rest = body;
    struct raw_field raw;
    size_t count = 0;
    while (next_field(&rest, &raw))
        count++;
    if (rest.broken || count > most)
        return NULL;

    struct ocltrace_note *note = heap_resize(NULL, note_size(body_size, count));
    struct ocltrace_field *fields = (struct ocltrace_field *)(note + 1);
    char *space = (char *)(fields + count);
    *note = (struct ocltrace_note){copy_text(&space, name), time_ns, count, fields};
    for (size_t i = 0; i < count && next_field(&body, &raw); i++) {
        fields[i] = (struct ocltrace_field){.number = raw.number,
                                            .length = cursor_left(&raw.text),
                                            .is_text = raw.type == FIELD_BYTES,
                                            .is_signed = raw.type == FIELD_SIGNED};
        fields[i].key = copy_text(&space, raw.key);
        fields[i].text = copy_text(&space, raw.text);
    }
    return note;
}

const struct ocltrace_field *ocltrace_field(const struct ocltrace_note *note, const char *key,
                                            const struct ocltrace_field *after)
{
    if (!note)
        return NULL;
    for (size_t i = after ? (size_t)(after - note->fields) + 1 : 0; i < note->field_count; i++)
        if (*note->fields[i].key == *key && strcmp(note->fields[i].key, key) == 0)
            return &note->fields[i];
    return NULL;
}

uint64_t ocltrace_number(const struct ocltrace_note *note, const char *key)
{
    const struct ocltrace_field *field = ocltrace_field(note, key, NULL);
    return field ? field->number : 0;
}

const char *ocltrace_text(const struct ocltrace_note *note, const char *key)
{
    const struct ocltrace_field *field = ocltrace_field(note, key, NULL);
    return field ? field->text : "";
}
