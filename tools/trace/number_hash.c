#include "trace/number_hash.h"

static uint64_t factor;

/* Before any thread starts, since several may each read a trace of their own. */
__attribute__((constructor)) static void choose_factor(void)
{
    factor = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
}

guint number_hash_all(const uint64_t *numbers, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ numbers[i]) * factor;
        hash = (hash ^ hash >> 32) * factor;
    }
    return (guint)(hash >> 32);
}

guint number_hash(gconstpointer number)
{
    return number_hash_all(number, 1);
}
