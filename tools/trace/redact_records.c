#include "trace/redact_records.h"

#include "common/format/call.h"
#include "common/format/note.h"
#include "common/totals/bytes.h"
#include "common/totals/digest.h"
#include "trace/privacy.h"

static void put_between(struct array *out, const uint8_t *start, const uint8_t *end)
{
    bytes_put(out, start, (size_t)(end - start));
}

static size_t varint_size(uint64_t number)
{
    return (g_bit_storage(number) + 6) / 7;
}

/* `body` starts after the call's duration. A private value becomes one that was not read. */
static bool put_call(struct array *out, struct cursor body,
                     const struct ocltrace_function *function, struct call_space *space)
{
    static uint64_t any_slots[HANDLE_SLOTS]; /* what the handles are does not matter */
    struct ocltrace_call call;
    if (!function || !call_decode(function, body, any_slots, space, &call))
        return false;
    for (unsigned i = 0; i < function->param_count; i++) {
        const struct ocltrace_value *value = &call.args[i];
        if (!privacy_covers_value(&function->params[i], value->count))
            continue;
        put_between(out, body.at, value->bytes - varint_size(POINTEE_COUNT_BASE + value->count));
        bytes_put_varint(out, POINTEE_UNREAD);
        body.at = value->bytes + value->count;
    }
    put_between(out, body.at, body.end);
    return true;
}

static void put_text(struct array *out, const char *text, size_t length)
{
    bytes_put_varint(out, length);
    bytes_put(out, text, length);
}

static bool put_note(struct array *out, struct cursor body)
{
    g_autofree struct ocltrace_note *note = note_parse(body, 0);
    if (!note)
        return false;
    privacy_redact_note(note);
    put_text(out, note->name, strlen(note->name));
    for (size_t i = 0; i < note->field_count; i++) {
        const struct ocltrace_field *field = &note->fields[i];
        bytes_put_varint(out, field->is_text     ? FIELD_BYTES
                              : field->is_signed ? FIELD_SIGNED
                                                 : FIELD_NUMBER);
        put_text(out, field->key, strlen(field->key));
        if (field->is_text)
            put_text(out, field->text, field->length);
        else
            bytes_put_varint(out, field->is_signed ? format_zigzag((int64_t)field->number)
                                                   : field->number);
    }
    return true;
}

static bool put_body(struct array *out, unsigned kind, struct cursor body,
                     const struct ocltrace_facts *facts, struct call_space *space)
{
    const uint8_t *start = body.at;
    cursor_varint(&body); /* its time */
    if (kind >= RECORD_FIRST_CALL)
        cursor_varint(&body); /* its duration */
    if (body.broken)
        return false;
    put_between(out, start, body.at);
    if (kind >= RECORD_FIRST_CALL)
        return put_call(out, body, facts->functions[kind], space);
    if (kind == RECORD_NOTE)
        return put_note(out, body);
    if (kind == RECORD_DATA)
        put_text(out, "-", 1); /* a note that says nothing */
    else
        put_between(out, body.at, body.end);
    return true;
}

static void put_record(struct array *out, unsigned old_head, const struct array *body)
{
    uint32_t length = (uint32_t)body->count;
    uint16_t head = (uint16_t)((old_head & (RECORD_KIND_MASK | RECORD_DEFINES)) |
                               MIN(length, RECORD_LONG) << RECORD_LENGTH_SHIFT);
    bytes_put(out, &head, sizeof head);
    if (length >= RECORD_LONG)
        bytes_put(out, &length, sizeof length);
    bytes_put(out, body->items, body->count);
}

bool redact_records(struct array *out, struct cursor records, const struct ocltrace_facts *facts)
{
    struct call_space space = {0};
    struct array body = {0};
    bool is_read = true;
    while (is_read && cursor_left(&records)) {
        uint32_t length;
        unsigned head = record_read_head(&records, &length);
        struct cursor old = cursor_take(&records, length);
        body.count = 0;
        is_read = !records.broken && put_body(&body, head & RECORD_KIND_MASK, old, facts, &space);
        if (is_read)
            put_record(out, head, &body);
    }
    array_clear(&body);
    call_space_clear(&space);
    return is_read;
}

/* A call's example opens with its objects; see common/totals/example.h. */
static bool redact_landmark(struct landmark *landmark, const struct ocltrace_facts *facts,
                            struct call_space *space)
{
    struct array old = landmark->bytes, *out = &landmark->bytes;
    struct cursor body = bytes_cursor(old.items, old.count);
    *out = (struct array){0};
    bool is_note = landmark->key.kind == RECORD_NOTE;
    if (!is_note) {
        cursor_bytes(&body);
        put_between(out, old.items, body.at);
    }
    bool is_read =
        is_note ? put_note(out, body)
                : !body.broken && put_call(out, body, facts->functions[landmark->key.kind], space);
    array_clear(&old);
    return is_read;
}

bool redact_totals(struct array *out, struct cursor totals, const struct ocltrace_facts *facts)
{
    struct digest *digest = digest_decode(totals.at, cursor_left(&totals));
    struct call_space space = {0};
    bool is_read = digest != NULL;
    for (size_t i = 0; is_read && i < digest->landmarks.count; i++)
        is_read =
            redact_landmark(ARRAY_AT(&digest->landmarks, struct landmark *, i), facts, &space);
    if (is_read)
        digest_encode(digest, out);
    call_space_clear(&space);
    digest_free(digest);
    return is_read;
}
