#include "record/hash.h"

#include <string.h>

enum { LANES = 4 }; /* independent chains, which the processor runs side by side */

uint64_t hash_bytes(const void *data, size_t size)
{
    const char *at = data;
    uint64_t hash = hash_add(0, size), lanes[LANES] = {1, 2, 3, 4}, words[LANES];
    for (; size >= sizeof words; size -= sizeof words, at += sizeof words) {
        memcpy(words, at, sizeof words);
#pragma GCC unroll 4
        for (size_t i = 0; i < LANES; i++)
            lanes[i] = hash_add(lanes[i], words[i]);
    }
    memset(words, 0, sizeof words);
    if (size)
        memcpy(words, at, size);
    for (size_t i = 0; i < LANES; i++)
        hash = hash_add(hash, hash_add(lanes[i], words[i]));
    return hash ? hash : 1;
}

uint64_t hash_name(const char *name)
{
    size_t size = strlen(name);
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; size -= sizeof word, name += sizeof word) {
        memcpy(&word, name, sizeof word);
        hash = hash_add(hash, word);
    }
    for (word = 0; *name; name++)
        word = word << 8 | (uint8_t)*name;
    return hash_add(hash, word);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, text ? strlen(text) : 0);
}
