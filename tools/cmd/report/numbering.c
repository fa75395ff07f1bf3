#include "cmd/report/numbering.h"

#include "output/line.h"
#include "trace/string_hash.h"

enum { CHUNK_BYTES = 1 << 16 };

struct numbering numbering_new(const char *empty_json)
{
    return (struct numbering){g_hash_table_new(string_hash, g_str_equal),
                              g_string_chunk_new(CHUNK_BYTES), g_string_new(empty_json)};
}

void numbering_clear(struct numbering *numbering)
{
    g_hash_table_unref(numbering->numbers);
    g_string_chunk_free(numbering->keys);
    g_string_free(numbering->json, TRUE);
}

/* A '<' could start the tag that ends the element. */
void numbering_append_string(GString *out, const char *text)
{
    size_t start = out->len;
    line_json_string(out, text, strlen(text));
    if (!strchr(out->str + start, '<'))
        return;
    g_autoptr(GString) json = g_string_new(out->str + start);
    g_string_replace(json, "<", "\\u003c", 0);
    line_bytes(g_string_truncate(out, start), json->str, json->len);
}

static guint add(struct numbering *numbering, const char *key)
{
    guint number = g_hash_table_size(numbering->numbers) + 1;
    g_hash_table_insert(numbering->numbers, g_string_chunk_insert(numbering->keys, key),
                        GUINT_TO_POINTER(number));
    return number;
}

guint numbering_text(struct numbering *numbering, const char *text)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, text));
    if (number || !*text)
        return number;
    line_char(numbering->json, ',');
    numbering_append_string(numbering->json, text);
    return add(numbering, text);
}

/* Its JSON is its key. */
guint numbering_array(struct numbering *numbering, const guint *numbers, size_t count)
{
    GString *json = numbering->json;
    size_t start = json->len;
    if (!count)
        return 0;
    line_char(json, ',');
    for (size_t i = 0; i < count; i++) {
        line_char(json, i ? ',' : '[');
        line_unsigned(json, numbers[i]);
    }
    line_char(json, ']');
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, json->str + start));
    if (!number)
        return add(numbering, json->str + start);
    g_string_truncate(json, start);
    return number;
}
