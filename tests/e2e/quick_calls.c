/* Calls for which the library spares reads of the cycle counter. tests/programs/quick_calls.c makes
 * them. */
#include "support/harness.h"

enum { CALLS = 3000, PAUSE_NS = 30 * 1000 * 1000 };

/* The last CALLS of that function. */
static json_t *calls_of(const char *mode, const char *function, const char *script)
{
    use_fake_driver(script);
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("quick_calls"), mode)),
        0);
    json_t *all = OCLTRACE_JSON_LINES("dump", "t.oclt"), *calls = json_array(), *record;
    size_t index;
    json_array_foreach(all, index, record) if (jq_find(record, "args") &&
                                               g_str_equal(jq_text(record, "name"), function))
        json_array_append(calls, record);
    json_t *row = jq_get(OCLTRACE_JSON("summary", "--all", "t.oclt"), "calls/name=%s", function);
    ck_assert_uint_eq(jq_int(row, "count"), json_array_size(calls));
    while (json_array_size(calls) > CALLS)
        json_array_remove(calls, 0);
    ck_assert_uint_eq(json_array_size(calls), CALLS);
    json_array_append_new(all, calls);
    return calls;
}

TEST(each_call_of_a_run_keeps_its_own_arguments_and_status)
{
    json_t *calls = calls_of("sizes", "clSetKernelArg", "");
    for (int i = 0; i < CALLS; i++) {
        json_t *call = json_array_get(calls, (size_t)i);
        bool fails = i % 100 == 99;
        ck_assert_int_eq(jq_bool(call, "failed"), fails);
        ck_assert_int_eq(jq_int(call, "args/index"), fails ? 99 : 1 + i % 3);
        ck_assert_int_eq(jq_int(call, "args/size"), 4 << i % 3);
        if (i % 3 < 2)
            ck_assert_int_eq(jq_int(call, "args/value"), i);
        else
            assert_contains(jq_text(call, "args/value"),
                            test_format("%02x%02x0000", i % 256, i / 256));
    }
}

TEST_EACH(a_slow_call_in_a_run_shows, 2)
{
    const char *function = _i ? "clGetMemObjectInfo" : "clSetKernelArg";
    json_t *calls = calls_of(_i ? "queries" : "sizes", function,
                             test_format("delay %s 30ms when 2000", function));
    json_int_t longest = 0;
    for (size_t i = 1990; i < 2000; i++)
        longest = MAX(longest, json_integer_value(jq_get(calls, "%zu/duration_ns", i)));
    ck_assert_int_ge(longest, PAUSE_NS * 0.99);
}

TEST(a_pause_in_a_run_stays_in_its_place)
{
    json_t *calls = calls_of("pausing", "clSetKernelArg", "");
    ck_assert_int_ge(jq_int(calls, "%d/time_ns", CALLS / 2) -
                         jq_int(calls, "%d/time_ns", CALLS / 2 - 1),
                     PAUSE_NS * 0.99);
}

THREADED_TEST(threads_that_take_turns_keep_their_order)
{
    json_t *calls = calls_of("in_turns", "clSetKernelArg", "");
    for (int i = 0; i < CALLS; i++)
        ck_assert_int_eq(jq_int(calls, "%d/args/value", i), i);
}

THREADED_TEST(calls_from_callbacks_keep_their_kernel)
{
    json_t *calls = calls_of("in_callbacks", "clSetKernelArg", "late_callbacks");
    for (int i = 1; i < CALLS; i++)
        ck_assert_msg(
            json_equal(jq_get(calls, "%d/args/kernel", i), jq_get(calls, "0/args/kernel")), "%s",
            jq_show(json_array_get(calls, (size_t)i)));
}
