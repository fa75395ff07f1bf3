#include "trace/string_hash.h"

#include "trace/number_hash.h"

#include <string.h>

guint string_hash(gconstpointer text)
{
    enum { BLOCK = 16 * sizeof(uint64_t) };
    size_t length = strlen(text);
    guint hash = 0;
    for (size_t at = 0; at < length; at += BLOCK) {
        uint64_t words[1 + BLOCK / sizeof(uint64_t)];
        size_t size = MIN(BLOCK, length - at), last = 1 + (size - 1) / sizeof *words;
        words[0] = hash;
        words[last] = 0;
        memcpy(words + 1, (const char *)text + at, size);
        hash = number_hash_all(words, last + 1);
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
