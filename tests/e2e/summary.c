/* The summary's figures and verdicts, on a driver whose times are scripted. A loaded machine only
 * adds time, so measured times get lower bounds alone, and verdicts a wide margin. */
#include "support/fake_driver.h"
#include "support/harness.h"

#define MS INT64_C(1000000)

static void record(const char *script, const char *mode, const char *number, const char *setting)
{
    use_fake_driver(script);
    spawn_output(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS(setting),
                     .argv = ARGS(test_program("workloads"), mode, number)));
}

static json_t *summarise(const char *script, const char *mode, const char *number)
{
    record(script, mode, number, NULL);
    return OCLTRACE_JSON("summary", "t.oclt");
}

static const char *summary_text(void)
{
    const char *text = spawn_output(OCLTRACE("summary", "t.oclt"));
    assert_match_count(text, "^.{101}", 0);
    assert_lacks(text, "\33");
    return text;
}

static void assert_split_adds_up(json_t *summary)
{
    const char *key;
    json_t *ns;
    json_int_t sum = 0;
    json_object_foreach(jq_get(summary, "time"), key, ns) sum += json_integer_value(ns);
    ck_assert_int_eq(sum, 2 * jq_int(summary, "time/wall_ns"));
}

static const struct {
    const char *script, *mode, *number, *bound, *opening;
} bound_programs[] = {
    {"kernel_time 100ms", "launches", "4", "device", "the device"},
    {"kernel_time 400ms", "overlapping", "300", "device", "the device"},
    {"transfer_time 100ms", "transfers", "3", "transfers", "transfers"},
    {"", "thinking", "400", "host", "the host"},
    {"delay clEnqueueNDRangeKernel 40us", "launches", "10000", "launch-rate", "launch rate"},
    {"build_time 400ms", "launches", "1", "builds", "builds"},
    {"delay clCreateKernel 400ms", "launches", "1", "builds", "builds"},
    {"delay clCreateContext 400ms", "launches", "1", "start-up", "start-up"},
    {"delay clCreateBuffer 400ms", "launches", "1", "driver", "the driver"},
};

TEST_EACH(each_bound_gets_its_verdict, G_N_ELEMENTS(bound_programs))
{
    json_t *summary =
        summarise(bound_programs[_i].script, bound_programs[_i].mode, bound_programs[_i].number);
    ck_assert_str_eq(jq_text(summary, "verdict/bound"), bound_programs[_i].bound);
    assert_split_adds_up(summary);
    assert_matches(summary_text(), test_format("^Bound by %s: ", bound_programs[_i].opening));
}

TEST(without_device_times_the_waits_give_the_verdict)
{
    record("kernel_time 100ms", "launches", "4", "OCLTRACE_TIMING=off");
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_str_eq(jq_text(summary, "verdict/bound"), "device");
    assert_contains(jq_text(summary, "notes/id=timing-off/message"), "5 commands");
    assert_matches(summary_text(), "^  Kernel +Launches\n  sc_add +4$");
}

TEST(kernels_that_overlap_count_once_in_wall_time)
{
    json_t *summary = summarise("kernel_time 200ms", "two_queues", "0");
    ck_assert_int_eq(jq_int(summary, "kernels/0/total_ns"), 400 * MS);
    ck_assert_int_ge(jq_int(summary, "time/kernels_ns"), 199 * MS);
    ck_assert_int_lt(jq_int(summary, "time/kernels_ns"), 390 * MS);
    ck_assert_int_eq(jq_int(summary, "devices/0/busy_ns"), jq_int(summary, "time/kernels_ns"));
    assert_split_adds_up(summary);
}

TEST(a_blocking_read_is_split_into_waiting_and_copying)
{
    json_t *summary = summarise("kernel_time 200ms\ntransfer_time 5ms", "read_after_kernel", "0");
    json_t *read = jq_get(summary, "transfers/direction=device-to-host");
    ck_assert_int_eq(jq_int(read, "total_ns"), 5 * MS);
    ck_assert_int_eq(jq_int(read, "bytes"), 4);
    ck_assert_int_ge(jq_int(read, "blocked_waiting_ns"), 50 * MS);
    ck_assert_double_eq_tol(jq_number(read, "blocked_copying_ns"), 5e6, 1e6);
}

TEST(compiling_that_the_driver_puts_off_belongs_to_the_build)
{
    json_t *summary = summarise("build_time 20ms\ndelay clGetProgramInfo 40ms\n"
                                "delay clEnqueueNDRangeKernel 60ms when 1",
                                "asking_for_binaries", "0");
    ck_assert_int_ge(jq_int(summary, "builds/0/total_ns"), 19 * MS);
    ck_assert_int_ge(jq_int(summary, "builds/0/later_calls_ns"), 39 * MS);
    ck_assert_int_ge(jq_int(summary, "builds/0/first_launch_ns"), 55 * MS);
    assert_matches(summary_text(), "Total +In build +In queries +At launch");
}

TEST(an_idle_gap_is_found)
{
    json_t *summary = summarise("kernel_time 1ms\nclock_offset -100s", "thinking", "200");
    json_t *gap = jq_get(summary, "devices/0/gaps/0");
    ck_assert_int_ge(jq_int(gap, "length_ns"), 199 * MS);
    ck_assert_int_lt(jq_int(gap, "start_ns") + jq_int(gap, "length_ns"),
                     jq_int(summary, "time/wall_ns"));
}

TEST(kernels_are_sorted_by_cost_and_split_by_size)
{
    record("kernel_time first 10us\nkernel_time second 30us", "mixed", "8", NULL);
    json_t *summary = OCLTRACE_JSON("summary", "--by-size", "t.oclt");
    ck_assert_str_eq(jq_text(summary, "kernels/0/name"), "second");
    ck_assert_int_eq(jq_int(summary, "kernels/0/median_ns"), 30000);
    ck_assert_int_eq(jq_int(summary, "kernels/1/sizes/0/total_ns"), 60000);
    const char *text = spawn_output(OCLTRACE("summary", "--by-size", "t.oclt"));
    assert_matches(text, "^  second +8 +240 us +75% +30.0 us +30.0 us ");
    assert_matches(text, "^  64x2 +8x2 +6 +60.0 us .*\n  64x32 +driver's choice +2 +20.0 us ");
    assert_lacks(spawn_output(OCLTRACE("summary", "--top", "1", "t.oclt")), "  first  ");
}

TEST(peak_memory_and_the_directions_of_shared_memory)
{
    json_t *summary = summarise("", "memory", "0");
    ck_assert_int_eq(jq_int(summary, "peak_memory_bytes"), 4 + (4 << 20));
    ck_assert_int_eq(jq_int(summary, "transfers/direction=host-to-device/bytes"), 100);
    ck_assert_int_eq(jq_int(summary, "transfers/direction=device-to-host/bytes"), 200);
    ck_assert_int_eq(jq_int(summary, "transfers/direction=device-to-device/bytes"), 300);
    assert_contains(summary_text(), "No kernel was launched.");
}

TEST(each_kernel_of_each_replay_is_a_launch)
{
    json_t *summary = summarise("kernel_time 10us", "command_buffer", "5");
    ck_assert_int_eq(jq_int(summary, "kernels/name=first/launches"), 5);
    ck_assert_int_eq(jq_int(summary, "kernels/name=second/launches"), 10);
    ck_assert_int_eq(jq_sum(summary, "kernels", "timed"), 0);
    ck_assert_int_eq(jq_int(summary, "command_buffers/0/total_ns"), 150000);
    assert_contains(jq_text(summary, "notes/id=unrecorded/message"), "clFakeUnknownFunctionFAKE");
}

TEST(sampled_times_are_estimates_and_counts_are_exact)
{
    record("kernel_time first 1us\nkernel_time second 3us", "mixed", "8000",
           "OCLTRACE_TIMING=sampled");
    json_t *kernel = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "kernels/name=second");
    ck_assert_int_eq(jq_int(kernel, "launches"), 8000);
    ck_assert_int_lt(jq_int(kernel, "timed"), 8000);
    ck_assert_int_eq(jq_int(kernel, "total_ns"), 3000 * jq_int(kernel, "timed"));
    ck_assert_int_eq(jq_int(kernel, "estimated_total_ns"), 24 * MS);
    assert_matches(summary_text(), "^  second +8,000 +[\\d,]+ +~24.0 ms ");
    assert_lacks(summary_text(), "--timing sampled");
}

TEST(failed_and_unfinished_commands_are_counted)
{
    json_t *summary = summarise("", "abandoning", "0");
    ck_assert_int_eq(jq_int(summary, "kernels/0/launches"), 3);
    ck_assert_int_eq(jq_int(summary, "kernels/0/unfinished"), 1);
    assert_contains(jq_text(summary, "notes/id=unfinished/message"), "1 command ");
    assert_contains(summary_text(), "Note: 1 command ");

    use_fake_driver("kernel_error -5");
    RUN(.way = WAY_PRELOAD, .trace = "u.oclt", .argv = ARGS(test_program("launches"), "2"));
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "u.oclt"), "kernels/0/failed"), 2);
}

TEST(a_crash_is_placed_in_its_call)
{
    use_fake_driver("kill clFinish");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("launches"), "2"));
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert(!jq_bool(summary, "processes/0/complete"));
    assert_contains(jq_text(summary, "notes/id=incomplete/message"), "Thread 1 was in clFinish");
}

TEST(enumeration_alone_gets_a_sentence_and_no_zeros)
{
    use_fake_driver("");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
        .argv = ARGS(test_program("habits"), "enumerate_only"));
    assert_contains(summary_text(), "only looked for platforms and devices");
    assert_match_count(summary_text(), "^(Kernels|Transfers|Builds|Devices|Bound)", 0);
}

static const struct {
    const char *settings[3], *id;
} partial_recordings[] = {
    {{"OCLTRACE_LAUNCHES=5-6"}, "window"},
    {{"OCLTRACE_CLASSES=launch"}, "classes"},
};

TEST_EACH(a_partial_recording_says_so, G_N_ELEMENTS(partial_recordings))
{
    use_fake_driver("");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = partial_recordings[_i].settings,
        .argv = ARGS(test_program("launches"), "20000"));
    struct outcome *summary = OCLTRACE("summary", "--json", "t.oclt");
    assert_contains(summary->err, "warning: this covers part of the run");
    json_t *report = jq_parse(spawn_output(summary));
    ck_assert_str_eq(jq_text(report, "warnings/0/id"), partial_recordings[_i].id);
    ck_assert_int_gt(jq_int(report, "kernels/0/launches"), 0);
    assert_split_adds_up(report);
}

TEST(time_outside_the_window_is_not_the_hosts)
{
    record("delay clCreateContext 400ms", "launches", "10", "OCLTRACE_LAUNCHES=5-6");
    ck_assert_int_lt(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "time/wall_ns"), 400 * MS);
}

TEST(imbalance_between_ranks_is_measured)
{
    use_fake_driver("kernel_time 10ms");
    for (int rank = 0; rank < 3; rank++)
        RUN(.way = WAY_PRELOAD, .env = ARGS(test_format("PMI_RANK=%d", rank)),
            .argv = ARGS(test_program("launches"), rank == 1 ? "4" : "1"));
    json_t *summary = OCLTRACE_JSON("summary", ".");
    ck_assert_int_eq(jq_int(summary, "kernels/0/launches"), 6);
    ck_assert_int_eq(jq_int(summary, "ranks/0/rank"), 1);
    ck_assert_double_eq_tol(jq_number(summary, "imbalance"), 1, 0.05);
    assert_contains(jq_text(summary, "notes/id=imbalance/message"), "rank 1 kept");
}

TEST(a_command_without_an_event_has_its_queues_device)
{
    ck_assert_str_eq(
        jq_text(summarise("", "abandoning", "0"), "other_commands/name=clEnqueueBarrier/device"),
        "Fake GPU");
}

TEST(names_from_a_trace_stay_text)
{
    json_t *summary = summarise("platform P\ndevice \"red\33[31m\xff\"", "launches", "1");
    ck_assert_str_eq(jq_text(summary, "kernels/0/device"), "red\33[31m\\xff");
    assert_contains(summary_text(), "red\\x1b[31m\\xff");
}
