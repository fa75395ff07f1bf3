/* Timing changes no outcome, makes nothing wait, and costs no more as work piles up. */
#include "support/harness.h"

#include <stdio.h>

#define POCL "platform \"Portable Computing Language\"\nextensions all\ndevice cpu\n"
#define RUSTICL "platform rusticl\ndevice radeon\nlax_profiling\n"
#define MESA_25 RUSTICL "driver_version 25.0.7\n"

static void use_logged(const char *script)
{
    use_fake_driver(test_format("%s\nlog calls\n", script));
}

static struct outcome *run_mode(enum way way, const char *mode, int number)
{
    remove("t.oclt");
    scratch_write("calls", "");
    struct outcome *run =
        RUN(.way = way, .trace = "t.oclt",
            .argv = ARGS(test_program("untimely"), mode, test_format("%d", number)));
    assert_status(run, 0);
    return run;
}

static const char *compare(const char *mode, int number)
{
    struct outcome *bare = run_mode(WAY_BARE, mode, number);
    assert_same_behaviour(bare, run_mode(WAY_PRELOAD, mode, number));
    return bare->out;
}

static json_int_t commands(const char *outcome)
{
    return jq_int(OCLTRACE_JSON("summary", "t.oclt"), "commands/%s", outcome);
}

TEST_EACH(nothing_is_asked_about_an_unfinished_command, 3)
{
    use_logged(ARGS("", RUSTICL, MESA_25)[_i]);
    compare("overlap", 0);
    ck_assert_int_eq(fake_calls("early_query"), 0);
    ck_assert_int_eq(fake_calls("clFlush"), 1);
    /* On a twin queue, the program's one blocking read becomes a read and a wait. */
    ck_assert_int_eq(fake_calls("clWaitForEvents"), _i == 2);
    ck_assert_int_eq(commands("unfinished"), 0);
}

TEST(a_driver_that_answers_freely_is_asked)
{
    use_logged(POCL);
    compare("overlap", 0);
    ck_assert_int_gt(fake_calls("early_query"), 0);
}

TEST_EACH(driver_calls_grow_no_faster_than_the_program, 6)
{
    enum { FEW = 100, TIMES = 6 };
    const char *mode = ARGS("gates", "queue_pool", "queue_churn")[_i / 2];
    use_logged(_i % 2 ? POCL : "");
    run_mode(WAY_PRELOAD, mode, FEW);
    int few = fake_calls("cl\\w+");
    run_mode(WAY_PRELOAD, mode, FEW * TIMES);
    ck_assert_int_le(fake_calls("cl\\w+"), few * (TIMES + 1));
    ck_assert_int_eq(commands("timed"), FEW * (json_int_t)TIMES);
}

TEST_EACH(a_command_buffer_is_untimed_where_its_event_misses_the_work, 2)
{
    if (_i)
        use_fake_driver("");
    compare("replay", 0);
    ck_assert_int_eq(commands("untimed"), !_i);
}

TEST_EACH(a_command_buffer_refuses_the_queues_that_it_refuses_bare, 4)
{
    assert_contains(compare("replay", _i), _i == 1 || _i == 2 ? "-> -1140\n" : "-> 0\n");
}

TEST(an_event_that_the_driver_uses_without_making_it_does_no_harm)
{
    use_fake_driver(POCL "careless_svm");
    assert_contains(compare("shared_memory", 0), "-> -8\n");
    ck_assert_int_eq(commands("timed"), 2);
}

TEST_EACH(a_suspend_costs_no_launch_its_time, 2)
{
    use_fake_driver("kernel_time 300us");
    run_mode(WAY_PRELOAD, "suspend", _i);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 200);
}

TEST_EACH(an_event_answers_for_its_own_queue_when_another_has_that_address, 2)
{
    use_fake_driver("reuses_queues");
    ck_assert_str_eq(compare("event_outlives_queue", _i),
                     _i ? "same address: yes\nstatus 0, end given\n"
                        : "same address: yes\nstatus -7, end untouched\n");
}

TEST_EACH(on_rusticl_an_event_answers_as_it_does_bare, 2)
{
    use_logged(MESA_25);
    g_setenv("OCLTRACE_TIMING", _i ? "all" : "auto", TRUE);
    assert_contains(compare("own_event", 0),
                    "held back: yes\nown queue: yes, type 0x11f0\nstatus 0, end zero\n");
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 1);
    ck_assert_int_eq(fake_calls("clReleaseCommandQueue"), fake_calls("clCreateCommandQueue"));
}

static gint by_start(gconstpointer one, gconstpointer other)
{
    json_int_t gap = jq_int(*(json_t **)one, "start_ns") - jq_int(*(json_t **)other, "start_ns");
    return (gap > 0) - (gap < 0);
}

THREADED_TEST(on_rusticl_few_commands_have_profiling_and_those_stay_in_order)
{
    enum { LAUNCHES = 4000 };
    use_logged(MESA_25 "kernel_time 20us");
    compare("shared_queue", LAUNCHES / 2);
    ck_assert_int_lt(fake_calls("profiled_command"), LAUNCHES / 2);
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(summary, "kernels/0/launches"), LAUNCHES);
    ck_assert_int_gt(jq_int(summary, "kernels/0/timed"), 0);

    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    json_t *records = OCLTRACE_JSON_LINES("dump", "t.oclt"), *record;
    size_t index;
    json_array_foreach(records, index, record) if (jq_find(record, "submit_ns"))
        g_ptr_array_add(timed, record);
    g_ptr_array_sort(timed, by_start);
    for (guint i = 1; i < timed->len; i++)
        ck_assert_int_ge(jq_int(timed->pdata[i], "start_ns"),
                         jq_int(timed->pdata[i - 1], "end_ns"));
}

TEST(on_an_earlier_rusticl_no_command_has_profiling_by_default)
{
    use_logged(RUSTICL "driver_version 24.0.5");
    compare("own_event", 0);
    ck_assert_int_eq(fake_calls("profiled_command"), 0);
}
