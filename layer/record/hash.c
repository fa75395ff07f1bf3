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

uint64_t hash_text(const char *text)
{
    size_t size = strlen(text);
    uint64_t hash = size, word = 0;
    for (; size >= sizeof word; size -= sizeof word, text += sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = hash_add(hash, word);
    }
    for (word = 0; *text; text++)
        word = word << 8 | (uint8_t)*text;
    return hash_add(hash, word);
}
