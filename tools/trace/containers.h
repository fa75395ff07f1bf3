/* What GLib's containers leave to their users: typed loops, records to put in them, and keys. */
#pragma once

#include "trace/number_hash.h"
#include "trace/order.h"

#include <stdbool.h>

/* Loops over a GPtrArray or a GArray, which must not grow meanwhile. `item` is a `type *`. */
#define EACH_PTR(type, item, list)                                        \
    for (type * item, **item##_at = (void *)(list)->pdata;                \
         item##_at && (void **)item##_at < (list)->pdata + (list)->len && \
         (item = *item##_at, true);                                       \
         item##_at++)
#define EACH_FIRST(type, item, list, most) \
    EACH_PTR(type, item, (&(GPtrArray){(list)->pdata, (guint)MIN((list)->len, most)}))
#define EACH_VAL(type, item, array)                                                               \
    for (type *item = (void *)(array)->data; item && item < (type *)(array)->data + (array)->len; \
         item++)

/* A struct on the heap, from its initialisers. */
#define NEW(name, ...) ((struct name *)g_memdup2(&(struct name){__VA_ARGS__}, sizeof(struct name)))

/* Defines hash_NAME() and same_NAME() for a struct whose key is its first `size` bytes. Those must
 * have no padding. */
#define KEY_FUNCTIONS(name, size)                               \
    static guint hash_##name(const void *key)                   \
    {                                                           \
        uint64_t numbers[((size) + 7) / 8] = {0};               \
        memcpy(numbers, key, size);                             \
        return number_hash_all(numbers, G_N_ELEMENTS(numbers)); \
    }                                                           \
    static gboolean same_##name(const void *a, const void *b)   \
    {                                                           \
        return memcmp(a, b, size) == 0;                         \
    }
