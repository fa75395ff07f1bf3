/* The main loop, the next step and stretches of a run, in `summary`. unit/loop.c has the patterns.
 * A busy machine stretches every gap, so times here are bounded from one side, or are a device's.
 */
#include "support/harness.h"

#define US 1000
#define MS 1000000

static json_t *play(const char *driver, const char *script, const char *setting)
{
    if (driver)
        use_fake_driver(driver);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS(setting),
                      .argv = ARGS(test_program("scripted"), script)),
                  0);
    return OCLTRACE_JSON("summary", "t.oclt");
}

#define assert_near(value, expected) \
    ck_assert_double_eq_tol((double)(value), (double)(expected), (double)(expected) / 50)

TEST(a_cold_run_has_a_verdict_for_each_part_and_a_next_step)
{
    json_t *summary =
        play("build_time 400ms\nkernel_time a 20ms\nkernel_time b 1ms", "ap8(abb)", NULL);
    ck_assert_str_eq(jq_text(summary, "verdict/bound"), "builds");
    ck_assert_str_eq(jq_text(summary, "next_step/id"), "cache-builds");
    ck_assert_str_eq(jq_text(summary, "steady/set_up/bound"), "builds");
    ck_assert_str_eq(jq_text(summary, "steady/bound"), "device");
    ck_assert_int_eq(jq_int(summary, "steady/time/builds_ns"), 0);
    ck_assert_int_ge(jq_int(summary, "steady/iteration_ns"), 22 * MS - 100 * US);
    assert_near(jq_int(summary, "steady/best_iteration_ns"), 22 * MS);
    assert_near(jq_int(summary, "steady/parts/name=b/time_ns"), 2 * MS);
    ck_assert_double_eq(jq_number(summary, "steady/parts/name=b/count"), 2);

    const char *text = OCLTRACE("summary", "t.oclt")->out;
    assert_matches(text, "\\A.*\n\nBound by builds: .*\\. The main loop is bound by the device\\.\n"
                         "Next: .*\n\nWall time.*\n  Kernels running ");
}

/* It has no other commands, which a busy machine could stretch until they outweigh the loop. */
TEST(a_loop_is_found_on_a_real_driver_with_kernels_made_for_each_launch)
{
    json_t *summary = play(NULL, "50(nwabr)", NULL);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 50);
    ck_assert_uint_eq(jq_length(summary, "steady/parts"), 4);
    ck_assert_int_eq(jq_int(summary, "steady/parts/direction=host-to-device/bytes"), 64 << 10);
}

/* As an encoder's are, which prepares many frames and then searches them. */
TEST(iterations_of_several_kinds_are_said_to_be)
{
    json_t *summary = play("kernel_time a 1ms\nkernel_time c 2ms", "20(wabr)40(cccr)", NULL);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 60);
    ck_assert(jq_bool(summary, "steady/mixed"));
    ck_assert_double_lt(jq_number(summary, "steady/parts/name=c/presence"), 0.9);
    ck_assert_double_gt(jq_number(summary, "steady/parts/name=c/count"), 2);
    assert_matches(
        OCLTRACE("summary", "t.oclt")->out,
        "not\\s+all\\s+alike:\\s+c\\s+runs\\s+in\\s+\\d+%\\s+of\\s+them\\s+and\\s+a\\s+in\\s+"
        "\\d+%\\.");
}

static const char *const alike[] = {"30(wabr)", "10(wabrwabrwabcr)", "4(30(wr)a)"};

TEST_EACH(an_extra_kernel_makes_no_other_kind_of_iteration, G_N_ELEMENTS(alike))
{
    ck_assert(!jq_bool(play("kernel_time 1ms", alike[_i], NULL), "steady/mixed"));
    assert_lacks(OCLTRACE("summary", "t.oclt")->out, "alike");
}

TEST(a_loop_that_is_all_the_work_is_found_after_a_slow_start)
{
    json_t *summary =
        play("kernel_time 1us\ndelay clEnqueueWriteBuffer 300ms when 1", "20(wab)", NULL);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 20);
}

TEST(the_hosts_time_before_a_loop_counts_for_less_than_the_loops)
{
    json_t *summary = play("transfer_time 10ms", "200(.)8(ar)", NULL);
    ck_assert_int_lt(jq_int(summary, "next_step/worth_ns"), jq_int(summary, "time/host_ns") / 4);
}

static const struct {
    const char *driver, *script, *bound, *step;
} sick_loops[] = {
    {"transfer_time 10ms", "8(arr)", "transfers", "fewer-transfers"},
    /* The driver copies in the wait; or the read waits for a backlog of launches. */
    {"delay clFinish 10ms", "8(aRF)", "transfers", "fewer-transfers"},
    {"delay clEnqueueReadBuffer 10ms", "8(abcdr)", "driver", NULL},
    {"", "8(af30(.))", "host", NULL},
    {"build_time 30ms", "8(paf)", "builds", "build-once"},
};

TEST_EACH(each_kind_of_loop_gets_its_own_verdict, G_N_ELEMENTS(sick_loops))
{
    json_t *summary = play(sick_loops[_i].driver, sick_loops[_i].script, NULL);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 8);
    ck_assert_str_eq(jq_text(summary, "steady/bound"), sick_loops[_i].bound);
    if (sick_loops[_i].step)
        ck_assert_str_eq(jq_text(summary, "next_step/id"), sick_loops[_i].step);
}

TEST_EACH(many_quick_builds_are_a_next_step, 2)
{
    json_t *summary = play("build_time 2ms", _i ? "60(q)" : "3(q)", NULL);
    ck_assert_int_eq(jq_find(summary, "next_step") &&
                         g_str_equal(jq_text(summary, "next_step/id"), "fewer-builds"),
                     _i);
    if (_i)
        assert_contains(jq_text(summary, "next_step/message"), "61 builds are each quick");
}

TEST(a_build_between_iterations_is_said_to_count_as_set_up)
{
    play("build_time 300ms\nkernel_time 2ms", "20(af)p20(af)", NULL);
    assert_matches(OCLTRACE("summary", "t.oclt")->out, "Builds\\s+between\\s+its\\s+iterations");
}

TEST(a_source_that_is_built_again_is_not_blamed_on_the_cache)
{
    json_t *summary = play("build_time 40ms", "10(p)8(a)", NULL);
    ck_assert_str_eq(jq_text(summary, "next_step/id"), "build-once");
    assert_contains(jq_text(summary, "next_step/message"), "9 further builds");
}

static const struct {
    const char *driver, *script, *hint;
} late_starts[] = {
    {"needs_flush\ndelay clFinish 40ms", "8(aF)", "see +whether +another +program"},
    {"needs_flush", "8(a40(.)f)", "call +clFlush"},
    {"delay clEnqueueNDRangeKernel 20ms", "8(af)", NULL},
    {"kernel_time 20ms", "8(af)", NULL},
};

TEST_EACH(commands_that_start_late_get_a_hint, G_N_ELEMENTS(late_starts))
{
    play(late_starts[_i].driver, late_starts[_i].script, NULL);
    char *text = g_strdelimit(test_keep(g_strdup(OCLTRACE("summary", "t.oclt")->out)), "\n", ' ');
    assert_match_count(text, "start +unusually +long", late_starts[_i].hint != NULL);
    if (late_starts[_i].hint)
        assert_matches(text, test_format("enqueues: +%s", late_starts[_i].hint));
}

static const char *const no_loops[] = {"abcdwr", "3(ab)", "4(b)f100(.)acdcadda"};

TEST_EACH(no_loop_is_claimed_where_there_is_none, G_N_ELEMENTS(no_loops))
{
    json_t *summary = play("kernel_time 20ms\nkernel_time b 1us", no_loops[_i], NULL);
    ck_assert_ptr_null(jq_find(summary, "steady"));
    assert_lacks(OCLTRACE("summary", "t.oclt")->out, "ain loop");
}

/* c waits for a on its own queue and for b on the other, and the next a and b wait for c. */
TEST_EACH(the_critical_path_takes_the_slower_queue, 2)
{
    const char *slow = _i ? "a" : "b", *quick = _i ? "b" : "a";
    json_t *summary =
        play(test_format("kernel_time 1ms\nkernel_time %s 30ms", slow), "c7(/!b/a!c)", NULL);
    ck_assert_int_ge(jq_int(summary, "steady/parts/name=%s/critical_ns", slow), 20 * MS);
    ck_assert_int_le(jq_int(summary, "steady/parts/name=%s/critical_ns", quick), 400 * US);
    assert_near(jq_int(summary, "steady/parts/name=c/critical_ns"), MS);
    assert_matches(OCLTRACE("summary", "t.oclt")->out, "Queue +Count +Time +Share +Critical path");
}

TEST(without_device_times_the_last_wait_gives_the_pace)
{
    json_t *summary = play("kernel_time 10ms", "20(a)", "OCLTRACE_TIMING=off");
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 20);
    ck_assert_int_ge(jq_int(summary, "steady/iteration_ns"), 9 * MS);
    ck_assert_str_eq(jq_text(summary, "steady/bound"), "device");
    ck_assert(json_is_null(jq_get(summary, "steady/best_iteration_ns")));
}

TEST(sampled_commands_stand_for_the_others)
{
    json_t *summary = play("kernel_time 1us", "4000(ab)", "OCLTRACE_TIMING=sampled");
    ck_assert_int_gt(jq_int(summary, "commands/unwatched"), 0);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 4000);
    assert_near(jq_int(summary, "steady/best_iteration_ns"), 2 * US);
    ck_assert(jq_bool(summary, "steady/parts/name=a/estimate"));
    assert_matches(OCLTRACE("summary", "t.oclt")->out, "(?s)\nKernels on .*Timing was sampled");
}

static const char *const caps[] = {"OCLTRACE_MAX_SIZE=1M", "OCLTRACE_RING=1"};

static json_t *play_capped(const char *driver, const char *script, int cap)
{
    g_setenv("OCLTRACE_MAX_SIZE", "1M", true);
    json_t *summary = play(driver, script, caps[cap]);
    ck_assert_int_gt(jq_int(summary, "processes/0/overwritten_calls"), 0);
    return summary;
}

/* The early pause is longer than all the rest of the first records, which give the pattern. */
TEST_EACH(the_totals_count_the_iterations_whose_calls_were_dropped, G_N_ELEMENTS(caps))
{
    json_t *summary =
        play_capped("kernel_time 0ns\nkernel_time c 10ms", "cdf10(10(ab)f)100(.)1490(10(ab)f)", _i);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 15000);
    ck_assert(jq_bool(summary, "steady/from_totals"));
    ck_assert_int_le(15000 * jq_int(summary, "steady/iteration_ns"), jq_int(summary, "elapsed_ns"));
    assert_lacks(OCLTRACE("summary", "--from=0", "t.oclt")->out, "What came before");
}

/* The trace keeps the write, but then the builds fill what it keeps of the start. */
TEST_EACH(a_loop_whose_start_was_dropped_begins_where_the_totals_say, G_N_ELEMENTS(caps))
{
    json_t *summary = play_capped("kernel_time 10us", "w3000(q)3000(5(ab)f)", _i);
    ck_assert_int_eq(jq_int(summary, "steady/iterations"), 15000);
    assert_near(jq_int(summary, "steady/best_iteration_ns"), 20 * US);
}

/* With `needs_flush` nothing runs before the last enqueue, and then one queue after the other. */
static const char *const ahead[][2] = {
    {"15000(ab)", "needs_flush"},  {"15000(a/b/)", "needs_flush"},
    {"15000(ab)c", "needs_flush"}, {"c15000(ab)", ""},
    {"cf15000(ab)", ""},           {"/c/15000(ab)", ""},
};

TEST_EACH(the_totals_give_the_devices_pace_where_the_host_ran_ahead, 2 * G_N_ELEMENTS(ahead))
{
    json_t *summary =
        play_capped(test_format("kernel_time a 5us\nkernel_time b 15us\nkernel_time c 100ms\n%s",
                                ahead[_i / 2][1]),
                    ahead[_i / 2][0], _i % 2);
    ck_assert_int_ge(jq_int(summary, "steady/iteration_ns"), 19 * US);
    assert_near(jq_int(summary, "steady/best_iteration_ns"), 20 * US);
    assert_near(jq_int(summary, "steady/parts/name=a/time_ns"), 5 * US);
    assert_near(jq_int(summary, "steady/parts/name=b/time_ns"), 15 * US);
}

TEST_EACH(the_totals_show_that_a_kernel_whose_call_was_dropped_outweighs_the_loop,
          G_N_ELEMENTS(caps))
{
    json_t *summary = play_capped("kernel_time c 3s", _i ? "cf30000(a)" : "30000(a)c", _i);
    ck_assert_ptr_null(jq_find(summary, "steady"));
}

/* On a real driver, the first launches take another time than the rest. */
TEST(the_parts_of_a_loop_from_the_totals_add_up_to_its_best_case)
{
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                      .argv = ARGS(test_program("launches"), "40000"),
                      .env = ARGS("OCLTRACE_MAX_SIZE=1M")),
                  0);
    json_t *steady = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "steady");
    ck_assert(jq_bool(steady, "from_totals"));
    ck_assert_int_le(llabs(jq_int(steady, "parts/0/time_ns") - jq_int(steady, "best_iteration_ns")),
                     2);
}

/* All the a's are enqueued at once, and run on into the second stretch. */
TEST(a_command_belongs_to_the_stretch_in_which_it_was_enqueued)
{
    json_t *whole = play("kernel_time a 40ms", "5(a)fw30(b)", NULL);
    json_t *lines = OCLTRACE_JSON_LINES("dump", "t.oclt");
    const char *cut = test_format("%lldns", jq_int(lines, "name=clFinish/time_ns") + 1);
    json_t *parts[] = {OCLTRACE_JSON("summary", "--to", cut, "t.oclt"),
                       OCLTRACE_JSON("summary", "--from", cut, "t.oclt")};
    ck_assert_int_eq(jq_int(parts[0], "kernels/name=a/total_ns"), 200 * MS);
    ck_assert_int_eq(jq_int(parts[1], "kernels/name=b/launches"), 30);
    ck_assert(!jq_find(parts[0], "kernels/name=b") && !jq_find(parts[1], "kernels/name=a"));
    ck_assert_uint_eq(jq_length(parts[1], "builds"), 0);
    ck_assert_int_gt(jq_int(parts[1], "time/kernels_ns"), 40 * MS);
    for (const char *const *key = ARGS("time/wall_ns", "time/kernels_ns", "processes/0/calls");
         *key; key++)
        ck_assert_int_eq(jq_int(parts[0], "%s", *key) + jq_int(parts[1], "%s", *key),
                         jq_int(whole, "%s", *key));
}

TEST(a_stretch_takes_times_as_people_type_them_and_refuses_an_empty_one)
{
    play("", "a60(.)", NULL);
    for (const char *const *to = ARGS("0.05", "50ms", "50 MS", "0.05s"); *to; to++)
        ck_assert_int_eq(
            jq_int(OCLTRACE_JSON("summary", "--from=10ms", "--to", *to, "t.oclt"), "time/wall_ns"),
            40 * MS);
    assert_status(OCLTRACE("summary", "--from=2s", "--to=1s", "t.oclt"), 2);
    assert_status(OCLTRACE("summary", "--from=soon", "t.oclt"), 2);
    struct outcome *beyond = OCLTRACE("summary", "--from=1h", "t.oclt");
    assert_status(beyond, 2);
    assert_contains(beyond->err, "no process in that stretch");
}

static const char *const advised[][3] = {
    {"kernel_time 100us", "10(af20(.))", "idle-device"},
    {"kernel_time 100us\ntransfer_time 10ms", "20(waf)", "redundant-transfer"},
    {"kernel_time 10ms", "20(a)", NULL},
};

TEST_EACH(run_ends_with_the_step_that_the_summary_gives, G_N_ELEMENTS(advised))
{
    use_fake_driver(advised[_i][0]);
    struct outcome *run =
        OCLTRACE("run", "--data", "-o", "t.oclt", test_program("scripted"), advised[_i][1]);
    json_t *step = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "next_step");
    if (advised[_i][2])
        ck_assert_str_eq(jq_text(step, "id"), advised[_i][2]);
    g_autoptr(GRegex) blanks = g_regex_new("\\s+", 0, 0, NULL);
    assert_contains(test_keep(g_regex_replace(blanks, run->err, -1, 0, " ", 0, NULL)),
                    test_format("Next: %s", jq_text(step, "message")));
}
