/* The hash table that the model shares with the library. */
#include "common/containers/table.h"
#include "support/harness.h"

struct item {
    uint64_t key;
};

TEST(numbers_in_a_row_spread_out_under_a_poor_factor)
{
    static struct item items[4096];
    struct table table = TABLE_OF(struct item, key);
    table_factor = UINT64_MAX / 3 + 2; /* three times it is nearly nothing */
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
        items[i].key = i + 1;
        table_add(&table, &items[i]);
    }
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < table.slot_count; i++) {
        run = table.slots[i] ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    ck_assert_uint_lt(longest, 100);
    for (size_t i = 0; i < G_N_ELEMENTS(items); i++)
        ck_assert_ptr_eq(table_take(&table, &items[i].key), &items[i]);
    table_clear(&table, NULL);
}
