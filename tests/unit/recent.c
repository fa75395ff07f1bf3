#include "cmd/top/recent.h"

#include "support/harness.h"

#define MS(count) ((int64_t)(count)*1000000)

TEST(only_the_last_seconds_count_towards_a_rate)
{
    struct recent recent = {0};
    for (int ms = 0; ms < 10000; ms++)
        recent_add(&recent, MS(ms), ms < 7000 ? 50 : 2);
    recent_add(&recent, MS(100), 1000); /* so late that its slot has moved on */
    ck_assert_uint_eq(recent_per_second(&recent, recent_window(0, MS(10000))), 2000);
    ck_assert_uint_eq(recent_per_second(&recent, recent_window(0, MS(11000))), 1000);
    ck_assert_uint_eq(recent_per_second(&recent, recent_window(0, MS(60000))), 0);
    ck_assert_uint_eq(recent.total, 7000 * 50 + 3000 * 2 + 1000);
    recent_clear(&recent);
}

TEST(a_young_program_is_measured_from_its_start)
{
    struct recent recent = {0};
    recent_add(&recent, MS(5010), 10);
    ck_assert_uint_eq(recent_per_second(&recent, recent_window(MS(5010), MS(5260))), 40);
    recent_clear(&recent);
}

TEST(overlapping_spans_count_once_and_old_ones_go)
{
    struct recent_spans recent = {0};
    for (int ms = 0; ms < 100000; ms += 10) {
        recent_spans_add(&recent, (struct span){MS(ms + 2), MS(ms + 4)});
        recent_spans_add(&recent, (struct span){MS(ms), MS(ms + 3)});
    }
    struct span window = recent_window(recent.extent.start_ns, MS(100000));
    ck_assert_uint_eq(span_length(window), MS(2000));
    ck_assert_uint_eq(recent_spans_covered(&recent, window), MS(800));
    ck_assert_uint_lt(recent.spans->len, 2000);
    recent_spans_clear(&recent);
}
