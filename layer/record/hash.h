#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
    uint64_t mixed = (hash + 0x9e3779b97f4a7c15U) ^ word;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed ^ mixed >> 31;
}

/* Never 0. It names the files that `extract` writes, so it must never change. */
uint64_t hash_bytes(const void *data, size_t size);

/* Quicker for a short text. */
uint64_t hash_text(const char *text);
