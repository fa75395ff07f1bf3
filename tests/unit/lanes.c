#include "output/timeline/lanes.h"
#include "support/harness.h"

enum { SPAN_COUNT = 3000 };

TEST(commands_in_turn_share_a_lane_in_whatever_order_they_come)
{
    g_autoptr(GPtrArray) lanes = lanes_new();
    for (int64_t batch = 0; batch < 20; batch++)
        for (int64_t i = 200; i-- > 0;) {
            int64_t start = (batch * 200 + i) * 10;
            ck_assert_uint_eq(lanes_place(lanes, (struct span){start, start + 9}), 0);
        }
}

TEST(a_span_may_touch_only_an_earlier_one)
{
    g_autoptr(GPtrArray) lanes = lanes_new();
    ck_assert_uint_eq(lanes_place(lanes, (struct span){10, 20}), 0);
    ck_assert_uint_eq(lanes_place(lanes, (struct span){20, 30}), 0);
    ck_assert_uint_eq(lanes_place(lanes, (struct span){5, 10}), 1);
}

TEST_EACH(no_two_spans_of_a_lane_overlap, 4)
{
    static struct span spans[SPAN_COUNT];
    static unsigned places[SPAN_COUNT];
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GPtrArray) lanes = lanes_new();
    size_t overlaps = 0;
    for (int i = 0; i < SPAN_COUNT; i++) {
        int64_t start = i * 50 + g_rand_int_range(random, 0, 100 << 3 * _i);
        spans[i] = (struct span){start, start + g_rand_int_range(random, 0, 150)};
        places[i] = lanes_place(lanes, spans[i]);
        for (int j = 0; j < i; j++)
            overlaps += places[j] == places[i] && spans[j].start_ns < spans[i].end_ns &&
                        spans[i].start_ns < spans[j].end_ns;
    }
    ck_assert_uint_eq(overlaps, 0);
    ck_assert_uint_lt(lanes->len, 40);
}

TEST(the_last_lane_takes_the_rest)
{
    g_autoptr(GPtrArray) lanes = lanes_new();
    for (unsigned i = 0; i < LANES_MOST + 5; i++)
        ck_assert_uint_eq(lanes_place(lanes, (struct span){0, 10}), MIN(i, LANES_MOST - 1));
}
