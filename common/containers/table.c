#include "common/containers/table.h"

#include "common/containers/heap.h"

#include <stdbool.h>
#include <time.h>

enum { FEWEST_SLOTS = 8, SPARSE_SLOTS = 4096 };

#define GOLDEN_FACTOR UINT64_C(0x9e3779b97f4a7c15)

/* The process that writes a trace runs no constructor, and keeps this. */
uint64_t table_factor = GOLDEN_FACTOR;

/* Before any thread starts, since several may each read a trace of their own. */
__attribute__((constructor)) static void choose_factor(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    table_factor =
        table_hash((uint64_t[]){(uint64_t)now.tv_nsec, (uintptr_t)&now, (uintptr_t)&table_factor},
                   3) |
        1;
}

static inline const uint64_t *key_of(const struct table *table, const void *item)
{
    return (const uint64_t *)((const char *)item + table->key_offset);
}

/* One multiplication would not do: some factors send numbers that follow each other to a few
 * crowded places. */
static inline size_t home_of(const struct table *table, const uint64_t *key)
{
    if (table->key_size == sizeof *key) {
        uint64_t hash = *key * table_factor;
        return (size_t)((hash ^ hash >> 32) * GOLDEN_FACTOR >>
                        (64 - __builtin_ctzll(table->slot_count)));
    }
    return (size_t)table_hash(key, table->key_size / sizeof *key) & (table->slot_count - 1);
}

static inline bool has_key(const struct table *table, const void *item, const uint64_t *key)
{
    const uint64_t *own = key_of(table, item);
    for (size_t i = 0; i < table->key_size / sizeof *key; i++)
        if (own[i] != key[i])
            return false;
    return true;
}

__attribute__((noinline)) static size_t place_of_long(const struct table *table,
                                                      const uint64_t *key)
{
    size_t place = home_of(table, key);
    while (table->slots[place] && !has_key(table, table->slots[place], key))
        place = (place + 1) & (table->slot_count - 1);
    return place;
}

/* Where the key is, or else where it would go. */
static inline size_t place_of(const struct table *table, const uint64_t *key)
{
    if (table->key_size != sizeof *key)
        return place_of_long(table, key);
    size_t place = home_of(table, key);
    while (table->slots[place] && *key_of(table, table->slots[place]) != *key)
        place = (place + 1) & (table->slot_count - 1);
    return place;
}

void *table_find(const struct table *table, const void *key)
{
    return table->count ? table->slots[place_of(table, key)] : NULL;
}

__attribute__((noinline)) static void resize(struct table *table, size_t slot_count)
{
    struct table old = *table;
    table->slot_count = slot_count;
    table->slots = heap_zeros(slot_count, sizeof *table->slots);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i])
            table->slots[place_of(table, key_of(table, old.slots[i]))] = old.slots[i];
    free(old.slots);
}

void table_add(struct table *table, void *item)
{
    /* A collision costs a wrong guess at a branch, and room is cheap while it fits the cache. */
    bool is_small = table->slot_count > FEWEST_SLOTS && table->slot_count < SPARSE_SLOTS;
    if ((is_small ? 8 : 2) * table->count >= table->slot_count)
        resize(table, table->slot_count ? 2 * table->slot_count : FEWEST_SLOTS);
    table->slots[place_of(table, key_of(table, item))] = item;
    table->count++;
}

/* The items that follow move back into the hole, unless that would put them before their home. */
void *table_take(struct table *table, const void *key)
{
    size_t hole = table->count ? place_of(table, key) : 0, mask = table->slot_count - 1;
    void *item = table->count ? table->slots[hole] : NULL;
    if (!item)
        return NULL;
    for (size_t next = (hole + 1) & mask; table->slots[next]; next = (next + 1) & mask) {
        size_t home = home_of(table, key_of(table, table->slots[next]));
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            table->slots[hole] = table->slots[next];
            hole = next;
        }
    }
    table->slots[hole] = NULL;
    table->count--;
    return item;
}

void table_clear(struct table *table, void (*free_item)(void *item))
{
    for (size_t i = 0; free_item && i < table->slot_count; i++)
        if (table->slots[i])
            free_item(table->slots[i]);
    free(table->slots);
    *table = (struct table){table->key_offset, table->key_size, 0, 0, NULL};
}

void *table_find_or_add(struct table *table, struct array *order, const void *key, size_t item_size,
                        size_t most)
{
    char *item = table_find(table, key);
    if (item || table->count >= most)
        return item;
    item = heap_zeros(1, item_size);
    memcpy(item + table->key_offset, key, table->key_size);
    table_add(table, item);
    return ARRAY_ADD(order, void *) = item;
}
