/* A growing array of items of one size. It starts as zeros. */
#pragma once

#include <stddef.h>

struct array {
    void *items;
    size_t count, room;
};

#define ARRAY_AT(array, type, index) (((type *)(array)->items)[index])

/* Loops over an array of addresses, which must not grow meanwhile. `item` is a `type *`. */
#define EACH_ROW(type, item, array)                                                    \
    for (type * item, **item##_at = (array)->items;                                    \
         item##_at && (void **)item##_at < (void **)(array)->items + (array)->count && \
         (item = *item##_at, 1);                                                       \
         item##_at++)

/* Adds `count` items at the end, and returns the first. They are not set. */
void *array_extend(struct array *array, size_t item_size, size_t count);

#define ARRAY_ADD(array, type) (*(type *)array_extend(array, sizeof(type), 1))

void array_remove(struct array *array, size_t item_size, size_t index);
struct array array_copy(const struct array *array, size_t item_size);
void array_clear(struct array *array);

/* The same for an array of addresses, each of which is freed. */
void array_free_each(struct array *addresses);
