/* Comparisons, for sorting and for trees. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Compares keys that point to a uint64_t. */
static inline gint order_numbers(gconstpointer a, gconstpointer b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}
