/* The library in the corners that tests/programs/corners.c goes into. */
#include "support/fake_driver.h"
#include "support/harness.h"

static struct outcome *trace_corner(const char *name)
{
    return RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("corners"), name));
}

TEST(a_wait_list_that_the_new_event_overwrites_is_recorded_as_given)
{
    use_fake_driver(""); /* PoCL 3.1 aborts on this, traced or not */
    assert_status(trace_corner("same_event_in_and_out"), 0);
    assert_matches(OCLTRACE("dump", "t.oclt")->out, "1, \\[event#1\\], .*event#2");
}

TEST_EACH(a_launch_seen_only_through_another_queue_is_timed, 2)
{
    use_fake_driver("");
    assert_status(trace_corner(_i ? "wait_list" : "wait_command"), 128 + 9);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 2);
}

THREADED_TEST(held_events_do_not_keep_a_released_context_alive)
{
    ck_assert_str_eq(trace_corner("release_in_flight")->out, "context destroyed: yes\n");
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 1);
}

TEST(a_renamed_trace_goes_on_growing)
{
    assert_status(trace_corner("rename_trace"), 0);
    json_t *summary = OCLTRACE_JSON("summary", "moved.oclt");
    ck_assert_int_eq(jq_int(summary, "calls/name=clSetKernelArg/count"), 200001);
    ck_assert(!scratch_exists("t.oclt"));
}

TEST(recording_needs_no_descriptor)
{
    use_fake_driver("");
    assert_status(trace_corner("no_descriptors"), 0);
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(summary, "calls/name=clSetKernelArg/count"), 200001);
    ck_assert_int_eq(jq_int(summary, "kernels/name=sc_add/timed"), 5);
}

TEST(a_file_that_takes_the_place_of_stderr_gets_none_of_our_lines)
{
    use_fake_driver("");
    assert_status(trace_corner("own_file_as_stderr"), 0);
    ck_assert_uint_eq(scratch_size("own.txt"), 0);
}

TEST(the_library_is_no_cancellation_point)
{
    use_fake_driver("");
    ck_assert_str_eq(trace_corner("cancel_pending")->out, "finished: yes\n");
}

TEST(a_program_at_its_descriptor_limit_is_recorded_whole)
{
    use_fake_driver("");
    assert_status(trace_corner("every_descriptor_in_use"), 0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "calls/name=clSetKernelArg/count"),
                     200001);
}

TEST(what_is_printed_to_a_closed_stdout_stays_out_of_the_trace)
{
    use_fake_driver("");
    assert_status(trace_corner("closed_stdout"), 0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "calls/name=clSetKernelArg/count"),
                     200051);
}

TEST(a_fork_handler_may_call_opencl)
{
    use_fake_driver("");
    assert_status(RUN(.way = WAY_LAYER, .trace = "t.oclt", .timeout_s = 20,
                      .argv = ARGS(test_program("corners"), "call_in_fork_handler")),
                  0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 1);
}

TEST(an_event_that_is_released_during_a_wait_is_left_alone)
{
    use_fake_driver("");
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .timeout_s = 20,
            .env = ARGS("MALLOC_PERTURB_=85", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0"),
            .argv = ARGS(test_program("corners"), "released_during_wait")),
        0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 3);
}

TEST(waiting_for_a_free_launch_asks_nothing_about_gated_ones)
{
    use_fake_driver("crash clGetEventInfo from 5000");
    assert_status(trace_corner("overtake_gated_launches"), 128 + 9);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/timed"), 100);
}

TEST(properties_after_a_list_of_handle_types_are_kept)
{
    use_fake_driver("extensions all");
    assert_status(trace_corner("semaphore_lists"), 0);
    assert_contains(OCLTRACE("dump", "t.oclt")->out,
                    "OPAQUE_FD_KHR], CL_SEMAPHORE_TYPE_KHR=CL_SEMAPHORE_TYPE_BINARY_KHR, "
                    "CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR=[device#1]}");
}

TEST(an_argument_that_is_cut_is_marked)
{
    use_fake_driver("");
    assert_status(trace_corner("long_lists"), 0);
    const char *dump = OCLTRACE("dump", "t.oclt")->out;
    assert_match_count(dump, "\\(cut: ", 2);
    assert_matches(dump, "clWaitForEvents\\(65537, .*\\(cut: \\w+\\)");
    json_t *lines = OCLTRACE_JSON_LINES("dump", "t.oclt");
    ck_assert_str_eq(jq_text(json_array_get(lines, json_array_size(lines) - 1), "cut/0"), "name");
}
