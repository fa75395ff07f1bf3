#include "output/timeline/labels.h"

#include "output/line.h"
#include "output/safe.h"
#include "trace/string_hash.h"

static void free_label(void *memory)
{
    struct label *label = memory;
    g_string_free(label->text, TRUE);
    g_string_free(label->json, TRUE);
    g_free(label);
}

void labels_init(struct labels *labels, void (*added)(void *, const struct label *), void *context)
{
    GHashTable *by_text = g_hash_table_new_full(string_hash, g_str_equal, g_free, free_label);
    *labels = (struct labels){by_text, added, context};
}

void labels_clear(struct labels *labels)
{
    g_hash_table_unref(labels->by_text);
}

const struct label *labels_get(struct labels *labels, const char *text)
{
    struct label *label = g_hash_table_lookup(labels->by_text, text);
    if (label)
        return label;
    label = g_new(struct label, 1);
    *label = (struct label){g_hash_table_size(labels->by_text) + 1, g_string_new(NULL),
                            g_string_new(NULL)};
    safe_append(label->text, text, -1, SAFE_LINE);
    line_json_string(label->json, text, strlen(text));
    g_hash_table_insert(labels->by_text, g_strdup(text), label);
    if (labels->added)
        labels->added(labels->context, label);
    return label;
}
