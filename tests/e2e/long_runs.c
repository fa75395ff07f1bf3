/* The settings that bound a recording: a cap, a ring, a window, classes, and less timing. */
#include "common/format/format.h"
#include "support/fake_driver.h"
#include "support/harness.h"
#include "support/stepped.h"

enum { SMALL_FILE = 256 << 10 };

static struct outcome *record(const char *const *argv, const char *const *settings)
{
    struct outcome *run = RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = argv, .env = settings);
    assert_status(run, 0);
    return run;
}

static json_int_t calls_of_whole_run(const char *const *argv)
{
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "whole.oclt", .argv = argv), 0);
    return jq_int(OCLTRACE_JSON("summary", "whole.oclt"), "processes/0/calls");
}

static const char *dumped_launches(void)
{
    return spawn_output(OCLTRACE("dump", "--function", "clEnqueueNDRangeKernel", "t.oclt"));
}

/* The program launches once, makes many other calls, and launches seven times more. */
TEST_EACH(a_cap_keeps_the_start_and_the_newest_calls_and_a_ring_only_the_newest, 2)
{
    const char *const *program = ARGS(test_program("corners"), "many_args");
    struct outcome *run =
        record(program, ARGS("OCLTRACE_MAX_SIZE=256k", _i ? "OCLTRACE_RING=1" : NULL));
    assert_match_count(run->err, "OCLTRACE_MAX_SIZE", !_i);
    ck_assert_uint_le(scratch_size("t.oclt"), SMALL_FILE);
    const char *dump = spawn_output(OCLTRACE("dump", "t.oclt"));
    const char *newest = g_strrstr(dump, "calls are missing");
    assert_match_count(newest, "clEnqueueNDRangeKernel.*sc_add", 7);
    int at_start = match_count(dump, "clSetKernelArg") -
                   match_count(strstr(dump, "calls are missing"), "clSetKernelArg");
    ck_assert_msg(_i ? at_start < 500 : at_start > 2000, "%d calls of the start are left",
                  at_start);
    json_t *summary = assert_all_launches("t.oclt", 8);
    ck_assert_ptr_nonnull(jq_find(summary, "warnings/id=ring"));
    ck_assert_str_eq(jq_text(summary, "devices/0/type"), "cpu");
    ck_assert_str_eq(jq_text(summary, "builds/0/status"), "success");
    json_int_t calls = calls_of_whole_run(program);
    ck_assert_int_eq(jq_int(summary, "processes/0/calls"), calls);
    ck_assert_int_eq(match_count(dump, " cl[A-Z]\\w+\\(") +
                         jq_int(summary, "processes/0/overwritten_calls"),
                     calls);
}

TEST(unlimited_lifts_even_the_rings_cap)
{
    use_fake_driver("");
    record(ARGS(test_program("habits"), "many_calls", "7000000"),
           ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=Unlimited"));
    ck_assert_uint_gt(scratch_size("t.oclt"), 64 << 20);
    ck_assert_uint_eq(jq_length(assert_all_launches("t.oclt", 1), "warnings"), 0);
}

TEST(a_record_too_long_for_the_ring_takes_no_others_with_it)
{
    use_fake_driver("");
    record(ARGS(test_program("corners"), "long_answer"),
           ARGS("OCLTRACE_MAX_SIZE=256K", "OCLTRACE_RING=1"));
    ck_assert_int_eq(jq_int(assert_all_launches("t.oclt", 7), "calls/name=clGetProgramInfo/count"),
                     1);
    assert_match_count(dumped_launches(), "clEnqueueNDRangeKernel.*sc_add", 7);
}

THREADED_TEST(a_ring_accounts_for_every_call_of_many_threads)
{
    const char *const *program = ARGS(test_program("scenarios"), "threads_64");
    record(program, ARGS("OCLTRACE_MAX_SIZE=400K", "OCLTRACE_RING=1"));
    json_t *process = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "processes/0");
    ck_assert_int_eq(jq_int(process, "calls"), calls_of_whole_run(program));
}

TEST_EACH(brief_threads_and_processes_take_only_the_room_that_they_need, 2)
{
    use_fake_driver("");
    record(ARGS(test_program("hardships"), _i ? "processes" : "brief_threads", _i ? "100" : "1000"),
           ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=4M"));
    assert_match_count(dumped_launches(), "clEnqueueNDRangeKernel.*sc_add", 1000);
}

TEST(builds_without_end_leave_room_for_the_newest_calls_and_their_names)
{
    use_fake_driver("");
    record(ARGS(test_program("hardships"), "same_build", "30000"),
           ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=1M"));
    ck_assert_uint_le(scratch_size("t.oclt"), 1 << 20);
    assert_all_launches("t.oclt", 1);
    assert_match_count(dumped_launches(), "clEnqueueNDRangeKernel.*last", 1);
}

TEST(names_without_end_leave_room_for_the_totals_and_the_newest_calls)
{
    use_fake_driver("");
    record(ARGS(test_program("hardships"), "many_kernels", "10000"), ARGS("OCLTRACE_MAX_SIZE=1M"));
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(summary, "calls/name=clCreateKernel/count"), 10001);
    ck_assert_ptr_nonnull(jq_find(summary, "warnings/id=lost"));
    assert_match_count(dumped_launches(), "clEnqueueNDRangeKernel", STEPPED_LAUNCHES);
}

/* Otherwise the newest chunk may fit in none of the gaps that are left between kept ones. */
TEST(full_chunks_have_one_size_so_that_any_can_take_the_place_of_another)
{
    enum { FULL_SIZE = 64 << 10 };
    use_fake_driver("");
    record(ARGS(test_program("hardships"), "many_kernels", "5000"), ARGS("OCLTRACE_MAX_SIZE=4M"));
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    size_t size, full = 0;
    const char *bytes = scratch_read("t.oclt", &size);
    for (size_t at = sizeof(struct file_header); at < size;) {
        const struct chunk_header *chunk = (const struct chunk_header *)(bytes + at);
        if ((chunk->kind == CHUNK_CALLS || chunk->kind == CHUNK_FACTS) &&
            chunk->committed > FULL_SIZE - 1024) {
            ck_assert_uint_eq(chunk->size, FULL_SIZE);
            full++;
        }
        at += chunk->size;
    }
    ck_assert_uint_gt(full, 10);
}

TEST_EACH(the_totals_follow_an_argument_that_is_set_again_and_again, 2)
{
    use_fake_driver("");
    record(ARGS(test_program("hardships"), "swapped_argument", _i ? "20001" : "20000"),
           ARGS("OCLTRACE_MAX_SIZE=256K"));
    json_t *check = jq_parse(OCLTRACE("check", "--json", "t.oclt")->out);
    ck_assert_ptr_nonnull(jq_find(check, "warnings/id=ring"));
    ck_assert_int_eq(jq_find(check, "findings/id=released-argument") != NULL, _i);
}

TEST(a_follower_never_takes_a_turning_ring_for_damage)
{
    use_fake_driver("");
    struct stepped *program = STEPPED_START("300000", .way = WAY_PRELOAD, .trace = "t.oclt",
                                            .env = ARGS("OCLTRACE_MAX_SIZE=512K"));
    struct outcome *follower =
        START(.argv = ARGS(test_tool(), "dump", "--follow", "--function", "clFinish", "t.oclt"));
    spawn_await_output(follower, "clFinish");
    while (program->rounds < 10)
        stepped_round(program);
    stepped_finish(program);
    assert_status(spawn_finish(follower), 0);
    assert_lacks(follower->err, "damaged");
    ck_assert_int_ge(match_count(follower->out, "clFinish\\("), 2);
}

TEST(a_window_of_launches_holds_just_those_with_their_times)
{
    record(ARGS(test_program("launches"), "100"), ARGS("OCLTRACE_LAUNCHES=11-30"));
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/launches"), 20);
    ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/timed"), 20);
    ck_assert_ptr_nonnull(jq_find(summary, "warnings/id=window"));
}

TEST_EACH(a_window_of_time_is_open_or_shut, 3)
{
    static const char *const settings[] = {"OCLTRACE_DURATION=1h", "OCLTRACE_DURATION=1ns",
                                           "OCLTRACE_DELAY=1h"};
    const char *const *program = ARGS(test_program("launches"));
    use_fake_driver("");
    record(program, ARGS(settings[_i]));
    json_t *process = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "processes/0");
    ck_assert_int_eq(jq_int(process, _i ? "calls" : "skipped_calls"), 0);
    ck_assert_int_eq(jq_int(process, _i ? "skipped_calls" : "calls"), calls_of_whole_run(program));
}

TEST(chosen_classes_are_named_without_the_others)
{
    record(ARGS(test_program("launches")), ARGS("OCLTRACE_CLASSES=Launch"));
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_uint_eq(jq_length(summary, "calls"), 1);
    ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/timed"), 10);
}

TEST(timing_off_counts_launches_and_asks_for_no_event)
{
    use_fake_driver("crash clGetEventProfilingInfo\ncrash clReleaseEvent");
    record(ARGS(test_program("launches")), ARGS("OCLTRACE_TIMING=off"));
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/launches"), 10);
    ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/unwatched"), 10);
}

/* The second platform is one whose profiling the library switches off between samples. */
TEST_EACH(sampling_keeps_counts_exact_and_estimates_the_rest, 2)
{
    use_fake_driver(_i ? "platform \"NVIDIA CUDA\"\ndevice GPU\nkernel_time 2us"
                       : "kernel_time 2us");
    record(ARGS(test_program("launches"), "50000"), ARGS("OCLTRACE_TIMING=sampled"));
    json_t *kernel = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0");
    ck_assert_int_eq(jq_int(kernel, "launches"), 50000);
    ck_assert_int_lt(jq_int(kernel, "timed"), 50000);
    ck_assert_int_eq(jq_int(kernel, "untimed"), 0);
    ck_assert_double_eq_tol(jq_number(kernel, "estimated_total_ns"), 50000 * 2000.0, 1e6);
}

TEST(sampling_always_times_long_kernels)
{
    use_fake_driver("kernel_time 300us");
    record(ARGS(test_program("launches"), "2000"), ARGS("OCLTRACE_TIMING=sampled"));
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 2000);
}
