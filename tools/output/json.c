#include "output/json.h"

#include "output/safe.h"

#include <string.h>

enum { SCHEMA_VERSION = 1 };

json_t *output_json_text(const char *text)
{
    if (!text)
        return json_null();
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

void output_json_print(FILE *out, json_t *report)
{
    json_dumpf(report, out, style);
    fputc('\n', out);
    json_decref(report);
}

struct json_stream output_json_begin(FILE *out, json_t *report)
{
    g_autofree char *text = json_dumps(report, style);
    fwrite(text, 1, strlen(text) - strlen("\n}"), out);
    json_decref(report);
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
    g_autofree char *text = json_dumps(element, style);
    fputs(stream->has_element ? "," : "", stream->out);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        fprintf(stream->out, "\n    %s", line);
    stream->has_element = true;
    json_decref(element);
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
        json_object_set_new(object, members->key, members->value);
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
