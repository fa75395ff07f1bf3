#include "output/json.h"

#include "output/line.h"
#include "output/safe.h"

#include <string.h>

enum { SCHEMA_VERSION = 1, INDENT = 2 };

json_t *output_json_text(const char *text)
{
    if (!text)
        return json_null();
    if (g_str_is_ascii(text))
        return json_string_nocheck(text);
    g_autofree char *safe = safe_copy(text, SAFE_DATA);
    return json_string_nocheck(safe);
}

json_t *output_json_number(uint64_t number)
{
    return json_integer((json_int_t)MIN(number, INT64_MAX));
}

json_t *output_json_report(void)
{
    return json_pack("{si}", "schema", SCHEMA_VERSION);
}

static void append_break(GString *text, unsigned depth)
{
    size_t blanks = (size_t)INDENT * depth;
    char *start = line_extend(text, 1 + blanks);
    *start = '\n';
    memset(start + 1, ' ', blanks);
}

/* As ASCII, because JSON is read on terminals too. */
static void append_by_jansson(GString *text, const json_t *value)
{
    json_dump_callback(value, line_json_piece, text,
                       JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
}

static void append_value(GString *text, json_t *value, unsigned depth);

/* Leaves the object open. */
static void append_members(GString *text, json_t *object, unsigned depth)
{
    char before = '{';
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        line_char(text, before);
        append_break(text, depth + 1);
        line_json_string(text, key, strlen(key));
        line_text(text, ": ");
        append_value(text, json_object_iter_value(at), depth + 1);
        before = ',';
    }
}

/* Jansson's own printer takes five times as long, mostly to look for cycles. */
static void append_value(GString *text, json_t *value, unsigned depth)
{
    if (json_is_integer(value)) {
        line_signed(text, json_integer_value(value));
    } else if (json_is_string(value)) {
        if (!line_json_plain(text, json_string_value(value), json_string_length(value)))
            append_by_jansson(text, value);
    } else if (json_is_null(value) || json_is_boolean(value)) {
        line_text(text, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
    } else if (json_object_size(value)) {
        append_members(text, value, depth);
        append_break(text, depth);
        line_char(text, '}');
    } else if (json_array_size(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            line_char(text, i ? ',' : '[');
            append_break(text, depth + 1);
            append_value(text, json_array_get(value, i), depth + 1);
        }
        append_break(text, depth);
        line_char(text, ']');
    } else if (!json_is_real(value)) {
        line_text(text, json_is_array(value) ? "[]" : "{}");
    } else {
        append_by_jansson(text, value);
    }
}

/* Takes over the reference. */
static void print(FILE *out, json_t *value, void (*append)(GString *, json_t *, unsigned),
                  unsigned depth)
{
    g_autoptr(GString) text = g_string_sized_new(1000);
    append(text, value, depth);
    fwrite(text->str, 1, text->len, out);
    json_decref(value);
}

void output_json_print(FILE *out, json_t *report)
{
    print(out, report, append_value, 0);
    fputc('\n', out);
}

struct json_stream output_json_begin(FILE *out, json_t *report)
{
    print(out, report, append_members, 0);
    return (struct json_stream){.out = out};
}

static void close_list(const struct json_stream *stream)
{
    if (stream->is_in_list)
        fputs(stream->has_element ? "\n  ]" : "]", stream->out);
}

void output_json_open_list(struct json_stream *stream, const char *key)
{
    close_list(stream);
    fprintf(stream->out, ",\n  \"%s\": [", key);
    *stream = (struct json_stream){stream->out, .is_in_list = true};
}

void output_json_put(struct json_stream *stream, json_t *element)
{
    fputs(stream->has_element ? ",\n    " : "\n    ", stream->out);
    print(stream->out, element, append_value, 2);
    stream->has_element = true;
}

void output_json_end(struct json_stream *stream)
{
    close_list(stream);
    fputs("\n}\n", stream->out);
}

void output_json_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, output_json_text(text));
}

json_t *output_json_same(json_t *value)
{
    return value;
}

json_t *output_json_flag(bool flag)
{
    return json_boolean(flag);
}

json_t *output_json_add(json_t *object, const struct json_member *members)
{
    for (; members->key; members++)
        json_object_set_new_nocheck(object, members->key, members->value);
    return object;
}

json_t *output_json_texts(const GPtrArray *texts)
{
    json_t *array = json_array();
    for (guint i = 0; texts && i < texts->len; i++)
        json_array_append_new(array, output_json_text(texts->pdata[i]));
    return array;
}

const char *output_json_text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t output_json_number_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}
