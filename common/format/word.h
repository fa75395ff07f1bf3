/* A number in a program's memory, as a trace has stored its bytes. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Of up to 8 bytes. A copy of unknown length would be a call, and slow to read back. */
static inline uint64_t word_at(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    uint32_t half;
    if (size == sizeof word)
        return *(uint64_t *)memcpy(&word, bytes, sizeof word);
    if (size == sizeof half)
        return *(uint32_t *)memcpy(&half, bytes, sizeof half);
    while (size-- > 0)
        word = word << 8 | bytes[size];
    return word;
}
