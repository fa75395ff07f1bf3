#include "output/json.h"

#include "output/line.h"
#include "output/safe.h"

#include <string.h>

enum { SCHEMA_VERSION = 1 };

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

/* As ASCII, because JSON is read on terminals too. */
static const size_t style = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6);

/* A line break comes as a piece of its own, since those in strings are escaped. */
static int append_nested_piece(const char *piece, size_t length, void *text)
{
    if (length != 1 || *piece != '\n')
        return line_json_piece(piece, length, text);
    line_text(text, "\n    ");
    return 0;
}

/* Takes over the reference, and leaves out so many bytes at the end. */
static void print(FILE *out, json_t *value, json_dump_callback_t append, size_t left_out)
{
    g_autoptr(GString) text = g_string_sized_new(1000);
    json_dump_callback(value, append, text, style);
    fwrite(text->str, 1, text->len - left_out, out);
    json_decref(value);
}

void output_json_print(FILE *out, json_t *report)
{
    print(out, report, line_json_piece, 0);
    fputc('\n', out);
}

struct json_stream output_json_begin(FILE *out, json_t *report)
{
    print(out, report, line_json_piece, strlen("\n}"));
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
    print(stream->out, element, append_nested_piece, 0);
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
