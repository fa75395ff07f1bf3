/* A hash table of structures that hold their own keys. A key is one or more uint64_t with no
 * padding. Hashes have a random factor, so that no trace can make its keys collide. */
#pragma once

#include "common/containers/array.h"

#include <stdint.h>

struct table {
    size_t key_offset, key_size;
    size_t count, slot_count;
    void **slots; /* NULL where there is no item */
};

#define TABLE_OF(type, key) ((struct table){offsetof(type, key), sizeof((type *)0)->key, 0, 0, 0})

extern __attribute__((visibility("hidden"))) uint64_t table_factor;

static inline uint64_t table_hash(const uint64_t *numbers, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ numbers[i]) * table_factor;
        hash ^= hash >> 32;
    }
    hash *= table_factor;
    return hash ^ hash >> 32;
}

#define TABLE_HASH(...)                         \
    table_hash((const uint64_t[]){__VA_ARGS__}, \
               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

void *table_find(const struct table *table, const void *key);
void table_add(struct table *table, void *item); /* whose key is not in it yet */
void *table_take(struct table *table, const void *key);

/* `free_item` may be NULL. The table can be used again. */
void table_clear(struct table *table, void (*free_item)(void *item));

/* For structures that are only ever added: finds one, or makes it of its key and zeros, and then
 * appends its address to `order` too. NULL if it is new and the table already has `most`. */
void *table_find_or_add(struct table *table, struct array *order, const void *key, size_t item_size,
                        size_t most);
