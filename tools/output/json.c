#include "output/json.h"

#include "output/safe.h"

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

void output_json_print(FILE *out, json_t *report)
{
    /* As ASCII, because JSON is read on terminals too. */
    json_dumpf(report, out, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(report);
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
