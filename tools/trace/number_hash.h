/* Hashes for numbers that a trace chooses. With g_int64_hash(), a trace could make all its ids
 * collide, and a table would take quadratic time. These multiply by a random factor. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* In the place of g_int64_hash(), beside g_int64_equal(). */
guint number_hash(gconstpointer number);

/* For a key of several numbers or pointers. */
guint number_hash_all(const uint64_t *numbers, size_t count);
#define NUMBER_HASH(...)                             \
    number_hash_all((const uint64_t[]){__VA_ARGS__}, \
                    sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
