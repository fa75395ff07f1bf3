#include "record/table.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 16 };

static void place(struct table_slots *slots, uint64_t key, void *value)
{
    size_t i = table_home(slots, key);
    while (slots->at[i].value && slots->at[i].key != key)
        i = (i + 1) & slots->mask;
    if (!slots->at[i].value) {
        atomic_store_explicit(&slots->at[i].key, key, memory_order_relaxed);
        slots->used++;
    }
    atomic_store_explicit(&slots->at[i].value, value, memory_order_release);
}

static bool grow(struct table *table)
{
    struct table_slots *old = table->slots;
    size_t count = old ? 2 * (old->mask + 1) : FIRST_SLOTS;
    struct table_slots *slots = calloc(1, sizeof *slots + count * sizeof slots->at[0]);
    if (!slots)
        return false;
    slots->outgrown = old;
    slots->mask = count - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->at[i].value)
            place(slots, old->at[i].key, old->at[i].value);
    atomic_store_explicit(&table->slots, slots, memory_order_release);
    return true;
}

bool table_put(struct table *table, uint64_t key, void *value)
{
    struct table_slots *slots = table->slots;
    if ((!slots || slots->used > slots->mask / 2) && !grow(table))
        return false;
    place(table->slots, key, value);
    return true;
}

void *table_obtain(struct table *table, uint64_t key, size_t size)
{
    void *value = table_find(table, key);
    if (value)
        return value;
    value = calloc(1, size);
    if (value && table_put(table, key, value))
        return value;
    free(value);
    return NULL;
}

/* Moves later keys back into the hole, so that no search is cut short by it. */
void table_remove(struct table *table, uint64_t key)
{
    struct table_slots *slots = table->slots;
    size_t hole = table_home(slots, key), mask = slots->mask;
    while (slots->at[hole].value && slots->at[hole].key != key)
        hole = (hole + 1) & mask;
    if (!slots->at[hole].value)
        return;
    for (size_t i = (hole + 1) & mask; slots->at[i].value; i = (i + 1) & mask) {
        if (((i - table_home(slots, slots->at[i].key)) & mask) >= ((i - hole) & mask)) {
            atomic_store_explicit(&slots->at[hole].key, slots->at[i].key, memory_order_release);
            atomic_store_explicit(&slots->at[hole].value, slots->at[i].value, memory_order_release);
            hole = i;
        }
    }
    atomic_store_explicit(&slots->at[hole].value, NULL, memory_order_release);
    slots->used--;
}
