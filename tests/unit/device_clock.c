/* Device stamps, from clocks whose true relation to the host's is known. */
#include "common/model/device_clock.h"
#include "support/harness.h"

#include <stdlib.h>

static const struct ocltrace_process process = {.origin_raw_ns = 5000000000};

static const struct ocltrace_times impossible[] = {
    {0},
    {.queued = 0, .submit = 1, .start = 2, .end = 3},
    {.queued = 9000, .submit = 9000, .start = 0, .end = 9500},
    {.queued = 9000, .submit = 9000, .start = 9600, .end = 9500},
    {.queued = 9000, .submit = 9000, .start = 9100, .end = 9100 + 2000000},
    {.queued = 9000, .submit = 9000, .start = 9100, .end = UINT64_MAX},
};

TEST_EACH(impossible_stamps_are_refused, G_N_ELEMENTS(impossible))
{
    struct device_clock clock = {0};
    struct work work = {.call_start_ns = 1000000, .call_end_ns = 1005000};
    ck_assert(!device_clock_place(&clock, &process, &impossible[_i], 2000000, &work));
}

TEST_EACH(a_bad_queued_stamp_spoils_nothing_else, 3)
{
    struct device_clock clock = {0};
    struct work work = {.call_start_ns = 1000000, .call_end_ns = 1005000};
    struct ocltrace_times times = {
        .queued = (uint64_t[]){0, 17, UINT64_MAX}[_i], .start = 70000000, .end = 70000400};
    ck_assert(device_clock_place(&clock, &process, &times, 2000000, &work));
    ck_assert_uint_eq(work.duration_ns, 400);
    ck_assert(work.call_start_ns <= work.queued_ns && work.queued_ns <= work.submit_ns &&
              work.submit_ns <= work.start_ns && work.end_ns <= 2000000);
}

TEST(a_system_clock_is_recognised_at_once)
{
    struct device_clock clock = {0};
    struct work work = {.call_start_ns = 1000, .call_end_ns = 900000};
    uint64_t origin = process.origin_raw_ns;
    struct ocltrace_times times = {.queued = origin + 700000,
                                   .submit = origin + 710000,
                                   .start = origin + 950000,
                                   .end = origin + 960000};
    ck_assert(device_clock_place(&clock, &process, &times, 2000000, &work));
    ck_assert_int_eq(work.start_ns, 950000);
}

static uint64_t stamp_at(int64_t host_ns, double drift)
{
    return (UINT64_C(1) << 60) + (uint64_t)((double)host_ns * (1 + drift));
}

/* Each command waits 0.1 s for its turn, over which the drift alone comes to as much as 1 ms. */
TEST_EACH(offset_and_drift_are_followed, 5)
{
    enum { CALL_NS = 4000, WAIT_NS = 100000000, RUN_NS = 50000, SETTLED_AFTER = 200 };
    double drift = (double[]){0, 1e-4, -1e-4, 1e-2, -1e-2}[_i];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct device_clock clock = {0};
    for (int64_t i = 0; i < 2000; i++) {
        int64_t now = i * 10000000, queued = now + g_rand_int_range(random, 0, CALL_NS);
        int64_t start = queued + WAIT_NS, seen = start + RUN_NS + 5000000;
        struct work work = {.call_start_ns = now, .call_end_ns = now + CALL_NS};
        struct ocltrace_times times = {.queued = stamp_at(queued, drift),
                                       .submit = stamp_at(queued, drift),
                                       .start = stamp_at(start, drift),
                                       .end = stamp_at(start + RUN_NS, drift)};
        ck_assert(device_clock_place(&clock, &process, &times, seen, &work));
        ck_assert(work.queued_ns >= now && work.end_ns <= seen);
        ck_assert_uint_eq(work.duration_ns, times.end - times.start);
        if (i > SETTLED_AFTER)
            ck_assert_int_le(llabs(work.start_ns - start), 2LL * CALL_NS);
    }
}
