/* Where the device waits for the host. A busy machine only makes a pause longer. */
#include "support/harness.h"

enum { MS = 1000000 };

static json_t *idle_of(const char *mode, const char *script, const char *setting)
{
    use_fake_driver(script);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS(setting),
                      .argv = ARGS(test_program("pauses"), mode)),
                  0);
    return jq_get(OCLTRACE_JSON("summary", "t.oclt"), "idle");
}

static json_t *place_between(json_t *idle, const char *after, const char *until)
{
    for (size_t i = 0; i < jq_length(idle, "places"); i++) {
        json_t *place = jq_get(idle, "places/%zu", i);
        if (g_str_equal(jq_text(place, "after/name"), after) &&
            g_str_equal(jq_text(place, "until/name"), until))
            return place;
    }
    return NULL;
}

TEST(gaps_are_grouped_by_their_calls_and_tell_computing_from_sleep)
{
    json_t *idle = idle_of("both", "", "OCLTRACE_STACKS=1");
    json_t *busy = place_between(idle, "clFinish", "clEnqueueFillBuffer");
    json_t *asleep = place_between(idle, "clEnqueueReadBuffer", "clEnqueueNDRangeKernel");
    ck_assert_int_eq(jq_int(busy, "count"), 5);
    ck_assert_int_eq(jq_int(asleep, "count"), 5);
    ck_assert_int_ge(jq_int(busy, "computing_ns"), 49 * MS);
    ck_assert_int_ge(jq_int(asleep, "asleep_ns"), 45 * MS);
    ck_assert_int_lt(jq_int(asleep, "computing_ns"), 10 * MS);
    ck_assert_str_eq(jq_text(busy, "until/stack/0/function"), "compute_between");
    ck_assert_str_eq(jq_text(asleep, "until/kernel"), "sc_add");
    assert_matches(OCLTRACE("summary", "t.oclt")->out, "^  clFinish in.* 5 .*computing$");
}

TEST(without_stacks_the_processor_time_bounds_the_computing)
{
    json_t *idle = idle_of("sleeps", "", NULL), *summary = OCLTRACE_JSON("summary", "t.oclt");
    json_t *place = place_between(idle, "clEnqueueReadBuffer", "clEnqueueNDRangeKernel");
    ck_assert_int_ge(jq_int(place, "total_ns"), 49 * MS);
    ck_assert_int_eq(jq_int(place, "computing_ns") + jq_int(place, "asleep_ns"), 0);
    json_int_t cpu_ns = jq_int(summary, "processes/0/cpu_ns");
    ck_assert_int_gt(cpu_ns, 0);
    ck_assert_int_eq(jq_int(idle, "least_asleep_ns"), MAX(jq_int(idle, "total_ns") - cpu_ns, 0));
    assert_contains(OCLTRACE("summary", "t.oclt")->out, "of processor time");
}

TEST(a_pause_behind_a_running_kernel_is_no_gap)
{
    ck_assert_int_eq(jq_int(idle_of("overlaps", "kernel_time 200ms", NULL), "count"), 0);
}

TEST(only_the_rest_of_a_pause_that_outlasts_the_kernel_is_a_gap)
{
    json_t *idle = idle_of("overlaps", "kernel_time 4ms", NULL);
    json_t *device = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "devices/0");
    json_t *place = place_between(idle, "clEnqueueNDRangeKernel", "clEnqueueNDRangeKernel");
    ck_assert_int_eq(jq_int(place, "count"), 4);
    ck_assert_int_le(jq_int(place, "total_ns"), jq_int(device, "active_ns") - 19 * MS);
}

TEST_EACH(without_times_only_a_wait_shows_that_the_device_is_idle, 2)
{
    json_t *idle = idle_of(_i ? "sleeps" : "overlaps", "", "OCLTRACE_TIMING=off");
    ck_assert_int_eq(jq_int(idle, "count"), _i ? 5 : 0);
    ck_assert_int_ge(jq_int(idle, _i ? "total_ns" : "unjudged_ns"), 49 * MS);
}

TEST(a_gap_that_a_build_fills_is_counted_apart)
{
    json_t *idle = idle_of("builds", "build_time 200ms", NULL);
    ck_assert_int_ge(jq_int(idle, "building_ns"), 199 * MS);
    ck_assert(!place_between(idle, "clFinish", "clEnqueueNDRangeKernel"));
}

TEST(a_slow_call_in_a_gap_is_named)
{
    json_t *place = place_between(idle_of("builds", "delay clReleaseProgram 20ms", NULL),
                                  "clFinish", "clEnqueueNDRangeKernel");
    ck_assert_str_eq(jq_text(place, "slowest_call"), "clReleaseProgram");
    ck_assert_int_ge(jq_int(place, "calls_ns"), 19 * MS);
}

THREADED_TEST(another_threads_command_fills_a_pause)
{
    ck_assert_int_eq(jq_int(idle_of("beside", "transfer_time 600ms", NULL), "count"), 0);
}
