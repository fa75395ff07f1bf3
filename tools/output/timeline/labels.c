#include "output/timeline/labels.h"

#include "output/line.h"
#include "output/safe.h"

const struct label *labels_get(struct labels *labels, const char *text)
{
    struct label *label = g_hash_table_lookup(labels->by_text, text);
    if (label)
        return label;
    struct pool *pool = labels->pool;
    label = POOL_NEW(pool, label, g_hash_table_size(labels->by_text) + 1, pool_string(pool),
                     pool_string(pool));
    safe_append(label->text, text, -1, SAFE_LINE);
    line_json_string(label->json, text, strlen(text));
    g_hash_table_insert(labels->by_text, pool_keep(pool, g_strdup(text), g_free), label);
    if (labels->added)
        labels->added(labels->context, label);
    return label;
}
