/* A map from handles or hashes to pointers. Writers hold a lock of their choosing. Readers need
 * none, unless keys are also removed. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_slot {
    _Atomic uint64_t key;
    void *_Atomic value; /* set after the key; NULL marks a free slot */
};

struct table_slots {
    struct table_slots *outgrown; /* kept, because a reader may still be in it */
    size_t mask, used;
    struct table_slot at[];
};

/* Zero is an empty table. */
struct table {
    struct table_slots *_Atomic slots;
};

static inline size_t table_home(const struct table_slots *slots, uint64_t key)
{
    return (size_t)(key * 0x9e3779b97f4a7c15U >> 32) & slots->mask;
}

static inline void *table_find(struct table *table, uint64_t key)
{
    struct table_slots *slots = atomic_load_explicit(&table->slots, memory_order_acquire);
    if (!slots)
        return NULL;
    for (size_t i = table_home(slots, key);; i = (i + 1) & slots->mask) {
        void *value = atomic_load_explicit(&slots->at[i].value, memory_order_acquire);
        if (!value || slots->at[i].key == key)
            return value;
    }
}

/* Adds or replaces. `value` is not NULL. Fails when memory runs out. */
bool table_put(struct table *table, uint64_t key, void *value);

/* The key's value, which is `size` bytes of zeros if it is new, or NULL. */
void *table_obtain(struct table *table, uint64_t key, size_t size);

void table_remove(struct table *table, uint64_t key);
