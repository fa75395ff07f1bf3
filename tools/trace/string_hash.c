#include "trace/string_hash.h"

#include "trace/number_hash.h"

#include <string.h>

guint string_hash(gconstpointer text)
{
    size_t length = strlen(text);
    guint hash = 0;
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)text + at, MIN(sizeof word, length - at));
        hash = NUMBER_HASH(hash, word);
    }
    return hash;
}

const char *string_intern(const char *text)
{
    static GHashTable *known;
    if (!text)
        return NULL;
    if (!known)
        known = g_hash_table_new(string_hash, g_str_equal);
    char *copy = g_hash_table_lookup(known, text);
    if (!copy)
        g_hash_table_add(known, copy = g_strdup(text));
    return copy;
}
