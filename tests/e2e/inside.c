/* Timing from inside, on the fake driver's NVIDIA device. There a kernel takes 2 us, its event says
 * 7, and its result is a digest of all that it was given. */
#include "support/harness.h"

#include <signal.h>

enum { ROUNDS = 40, TRUE_NS = 2000, EVENT_NS = 7000 };
enum { OUT_OF_ORDER = 1, PROFILING = 2 };

static void use_nvidia(const char *more)
{
    use_fake_nvidia(test_format("%s\nlog calls", more));
}

static void force_copies(void)
{
    g_setenv("OCLTRACE_TIMING", "inside", TRUE);
}

/* Leaves the traced run's calls in the log. */
static struct outcome *compare_by(enum way way, const char *program, const char *mode, int number)
{
    const char *const *argv = ARGS(test_program(program), mode, test_format("%d", number));
    struct outcome *bare = RUN(.argv = argv);
    ck_assert_msg(bare->status == 0 || bare->signal == SIGKILL, "%s", spawn_describe(bare));
    assert_lacks(bare->out, ": no\n");
    scratch_write("calls", "");
    struct outcome *traced = RUN(.argv = argv, .way = way, .trace = "t.oclt", .timeout_s = 20);
    assert_same_behaviour(bare, traced);
    return traced;
}

static struct outcome *compare(const char *mode, int number)
{
    return compare_by(WAY_PRELOAD, "copied", mode, number);
}

static json_t *records(void)
{
    return OCLTRACE_JSON_LINES("dump", "t.oclt");
}

static int commands_of_length(json_int_t ns)
{
    json_t *all = records(), *record;
    size_t index;
    int count = 0;
    json_array_foreach(all, index, record) count +=
        jq_find(record, "end_ns") && jq_find(record, "command") &&
        jq_int(record, "end_ns") - jq_int(record, "start_ns") == ns;
    return count;
}

TEST_EACH(a_frequent_short_kernel_gets_its_true_time, 2)
{
    use_nvidia("");
    compare_by(WAY_PRELOAD + _i, "copied", "steady", 0);
    ck_assert_int_eq(fake_calls("launch_original"), 8);
    ck_assert_int_eq(fake_calls("build_copy"), 1);
    ck_assert_int_eq(commands_of_length(TRUE_NS), ROUNDS - 8);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/name=brief/launches"),
                     ROUNDS);
    const char *dump = spawn_output(OCLTRACE("dump", "t.oclt"));
    assert_match_count(dump, "clBuildProgram\\(", 1);
    assert_match_count(dump, "clEnqueueNDRangeKernel\\(queue#1, kernel#1", ROUNDS);
}

TEST_EACH(other_kinds_of_timing_make_no_copy, 3)
{
    use_nvidia("");
    g_setenv("OCLTRACE_TIMING", ARGS("all", "sampled", "off")[_i], TRUE);
    compare("steady", 0);
    ck_assert_int_eq(fake_calls("clCreateProgramWithBinary"), 0);
    ck_assert_int_eq(fake_calls("launch_original"), ROUNDS);
}

TEST(a_long_kernel_keeps_its_event)
{
    use_nvidia("kernel_time 1100us");
    compare("steady", 0);
    ck_assert_int_eq(fake_calls("build_copy"), 0);
    ck_assert_int_eq(commands_of_length(1100000 + EVENT_NS - TRUE_NS), ROUNDS);
}

TEST_EACH(a_launch_that_stamps_would_slow_keeps_its_event_unless_they_are_forced, 3)
{
    enum { MOST_ITEMS = 500000, AT_THE_LIMIT = 0, PAST_IT, FORCED };
    use_nvidia("");
    if (_i == FORCED)
        force_copies();
    compare("wide", MOST_ITEMS + (_i == AT_THE_LIMIT ? 0 : 100));
    ck_assert_int_eq(fake_calls("launch_original"), ((int[]){8, ROUNDS + 4, 0})[_i]);
    ck_assert_int_eq(match_count(OCLTRACE("summary", "t.oclt")->out, "over\\s+500,000"),
                     _i == PAST_IT);
}

TEST_EACH(queries_errors_and_messages_are_the_originals, 2)
{
    use_nvidia("build_log \"2 registers\"");
    force_copies();
    const char *out = compare("curious", _i ? PROFILING : 0)->out;
    assert_match_count(out, "message: ", 2);
    assert_contains(out, _i ? "took: 7000" : "took: 0");
    /* A launch that the program times for itself is of the original. */
    ck_assert_int_eq(fake_calls("launch_original"), _i);
}

TEST_EACH(arguments_reach_the_copy, 4)
{
    use_nvidia("");
    force_copies();
    compare("arguments", _i);
    ck_assert_int_eq(fake_calls("launch_copy"), ROUNDS);
    ck_assert_int_eq(fake_calls("build_copy"), 1);
}

TEST(a_new_kernel_object_inherits_no_argument)
{
    enum { LAUNCHES = 4 * ROUNDS / 8 * 7 };
    use_nvidia("");
    force_copies();
    assert_match_count(compare("fleeting", 0)->out, "^-52$", 4 * ROUNDS - LAUNCHES);
    ck_assert_int_eq(fake_calls("launch_copy"), LAUNCHES);
    ck_assert_int_eq(commands_of_length(TRUE_NS), LAUNCHES);
}

TEST(a_released_argument_is_never_handed_to_the_driver)
{
    use_nvidia("");
    force_copies();
    compare("arguments", 4);
    ck_assert_int_eq(fake_calls("launch_copy"), ROUNDS / 5); /* those where it is NULL */
}

TEST_EACH(a_program_that_is_built_again_gets_a_new_copy, 2)
{
    use_nvidia("");
    force_copies();
    compare("rebuilt", _i);
    ck_assert_int_eq(fake_calls("launch_copy"), ROUNDS + ROUNDS);
}

static const struct {
    const char *script;
    int flags, builds;
} doubts[] = {
    {"fail build_copy -11", 0, 1},
    {"copy_work_group 128", 0, 1},
    {"copy_work_group 512", 0, 1},
    {"copy_private_memory 8", 0, 1},
    {"fail launch_copy -5", 0, 1},
    {"fail launch_probe -5", 0, 1},
    {"own_addresses", 0, 1},
    {"without clCreateBufferNV", 0, 1},
    {"fail clCreateBufferNV -4", 0, 1},
    {"fail clEnqueueMapBuffer -12", 0, 1},
    {"fail clCreateProgramWithBinary -42", 0, 0},
    {"device second\nptx", 0, 0},
    {"", OUT_OF_ORDER, 0},
};

TEST_EACH(in_doubt_the_original_runs_with_an_event, G_N_ELEMENTS(doubts))
{
    use_nvidia(doubts[_i].script);
    force_copies();
    compare("steady", doubts[_i].flags);
    ck_assert_int_eq(fake_calls("build_copy"), doubts[_i].builds);
    ck_assert_int_le(fake_calls("launch_probe"), 1);
    ck_assert_int_eq(fake_calls("launch_original"), ROUNDS);
    ck_assert_int_eq(commands_of_length(EVENT_NS), ROUNDS);
}

TEST(a_full_ring_loses_no_launch_and_is_used_again)
{
    enum { SLOTS = 2048, BACKLOG = 3000 };
    use_nvidia("");
    force_copies();
    compare("backlog", BACKLOG);
    ck_assert_int_eq(fake_calls("launch_original"), BACKLOG - SLOTS);
    ck_assert_int_eq(commands_of_length(TRUE_NS), SLOTS + 2 * ROUNDS);
}

/* Either would wait for the obstacle, and so for ever. */
TEST_EACH(nothing_is_built_beside_a_long_kernel_or_an_unset_event, 2)
{
    use_nvidia("kernel_time lasting 1000s");
    compare("build_beside", _i);
    ck_assert_int_eq(fake_calls("launch_copy"), _i ? ROUNDS : 0);
}

TEST(building_goes_on_once_a_long_kernel_is_over)
{
    use_nvidia("kernel_time lasting 5ms");
    compare("after_long", 0);
    ck_assert_int_eq(fake_calls("launch_copy"), ROUNDS - 8);
}

TEST_EACH(nothing_is_freed_beside_a_long_kernel_or_an_unset_event, 2)
{
    use_nvidia("kernel_time lasting 1000s");
    compare("free_beside", _i);
    ck_assert_int_eq(fake_calls("clCreateBufferNV"), 1);
}

TEST_EACH(nothing_is_built_once_the_process_is_exiting, 4)
{
    int before = _i / 2 * 4;
    use_nvidia("");
    compare_by(WAY_PRELOAD + _i % 2, "copied", "late", before);
    ck_assert_int_eq(fake_calls("build_copy"), 0);
    ck_assert_int_eq(fake_calls("launch_original"), before + ROUNDS);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/launches"),
                     before + ROUNDS);
}

TEST(a_copy_that_is_ready_still_serves_in_an_exit_handler)
{
    use_nvidia("");
    force_copies();
    compare("late", 4);
    ck_assert_int_eq(commands_of_length(TRUE_NS), 4 + ROUNDS);
}

TEST(times_that_the_program_saw_finish_survive_a_kill)
{
    use_nvidia("");
    force_copies();
    ck_assert_int_eq(compare("killed", 0)->signal, SIGKILL);
    ck_assert_int_eq(commands_of_length(TRUE_NS), ROUNDS);
}

TEST(a_fault_is_laid_on_the_launch_that_had_started)
{
    enum { GUILTY = 2 * ROUNDS + 4 };
    use_nvidia(test_format("fail run_kernel -9999 when %d", GUILTY));
    force_copies();
    compare("faulting", 0);
    ck_assert_int_eq(commands_of_length(TRUE_NS), GUILTY - 1);
    const char *dump = spawn_output(OCLTRACE("dump", "--json", "t.oclt"));
    assert_match_count(dump, "\"type\": \"command\".*\"status\": -9999", 1);
    assert_matches(dump, test_format("\"command\": %d,.*\"status\": -9999", GUILTY));
    assert_match_count(dump, "\"type\": \"command\".*\"status\": -14", 6);
}

THREADED_TEST_EACH(a_context_that_is_released_with_launches_in_flight_goes, 2)
{
    use_nvidia(_i ? "kernel_time 500us" : "");
    force_copies();
    compare("abandoned", 0);
    ck_assert_int_eq(commands_of_length(_i ? 500000 : TRUE_NS), ROUNDS + 100);
}

TEST(a_forked_child_makes_copies_of_its_own)
{
    use_nvidia("kernel_time lasting 50ms");
    force_copies();
    compare("forks", 0);
    ck_assert_int_eq(fake_calls("build_copy"), 3); /* the parent has two kernels */
    ck_assert_int_eq(commands_of_length(TRUE_NS), 2 * ROUNDS + 10);
}

THREADED_TEST(threads_share_a_copy)
{
    use_nvidia("");
    force_copies();
    compare_by(WAY_PRELOAD, "awkward_kernels", "threads", 0);
    ck_assert_int_eq(fake_calls("build_copy"), 1);
    ck_assert_int_gt(fake_calls("launch_copy"), fake_calls("launch_original"));
    ck_assert_int_eq(commands_of_length(TRUE_NS), fake_calls("launch_copy"));
}

TEST(a_task_is_timed_from_inside_like_any_launch)
{
    use_nvidia("");
    force_copies();
    compare_by(WAY_PRELOAD, "awkward_kernels", "tasks", 0);
    ck_assert_int_eq(commands_of_length(TRUE_NS), ROUNDS);
    assert_match_count(spawn_output(OCLTRACE("dump", "t.oclt")),
                       "clEnqueueTask\\(queue#1, kernel#1", ROUNDS);
}

/* One thread must not switch profiling off while another enqueues a command that is to be timed. */
THREADED_TEST(threads_that_share_a_queue_lose_no_time)
{
    use_fake_nvidia("delay clEnqueueNDRangeKernel 20us");
    assert_status(RUN(.argv = ARGS(test_program("scenarios"), "threads_2000"), .way = WAY_PRELOAD,
                      .trace = "t.oclt"),
                  0);
    json_t *kernel = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0");
    ck_assert_int_eq(jq_int(kernel, "launches"), 2000);
    ck_assert_int_eq(jq_int(kernel, "untimed"), 0);
}

static const struct {
    const char *mode;
    bool is_copied;
} awkward[] = {
    {"early_return", true},       {"program_scope", false}, {"argument_kinds", true},
    {"released_in_flight", true}, {"tall", false},
};

TEST_EACH(awkward_kernels_behave_as_they_do_bare, G_N_ELEMENTS(awkward))
{
    use_nvidia("");
    force_copies();
    compare_by(WAY_PRELOAD, "awkward_kernels", awkward[_i].mode, 0);
    ck_assert_int_eq(fake_calls("launch_copy") > 0, awkward[_i].is_copied);
}
