/* Replaying whole runs. capture.c has single launches. */
#include "support/harness.h"

#define RECORD(program, mode, ...)                                                        \
    RUN(.argv = ARGS(test_program(program), mode), .way = WAY_PRELOAD, .trace = "t.oclt", \
        .env = ARGS("OCLTRACE_DATA=1", ##__VA_ARGS__))

/* The report of a replay that must end with that status. */
#define REPLAY(status, ...) report_of(OCLTRACE("replay", "--json", "t.oclt", ##__VA_ARGS__), status)

static json_t *report_of(struct outcome *replay, int status)
{
    assert_status(replay, status);
    return jq_parse(replay->out);
}

static void assert_counts(json_t *report, int launches, int reads, int matching)
{
    ck_assert_int_eq(jq_int(report, "whole/launches"), launches);
    ck_assert_int_eq(jq_int(report, "whole/reads"), reads);
    ck_assert_int_eq(jq_int(report, "whole/reads_matching"), matching);
}

/* Writes a copy of the source that has `kernel`, with one change, to the directory "edits". */
static void edit(const char *kernel, const char *change)
{
    assert_status(OCLTRACE("extract", "t.oclt", "-o", "edits"), 0);
    assert_status(
        RUN(.argv = ARGS("sh", "-c", "sed -i \"$1\" $(grep -l \"$0\" edits/*.cl)", kernel, change)),
        0);
}

static const struct {
    const char *program, *mode;
    int launches, reads;
} faithful[] = {
    {"replayed", "tangled", 4, 4}, {"flows", "rectangles", 2, 2},
    {"flows", "images", 0, 2},     {"flows", "maps", 1, 2},
    {"flows", "gated", 1, 1},      {"flows", "relayed", 2, 1},
    {"flows", "in_place", 4, 2},   {"flows", "fine", 3, 3},
    {"flows", "linked", 1, 1},     {"flows", "killed", 2, 3},
    {"captured", "linked", 1, 1},  {"scenarios", "command_buffer", 30, 1},
    {"flows", "to_itself", 2, 2},  {"flows", "from_mapped_svm", 0, 2},
    {"flows", "flagless", 1, 1},
};

TEST_EACH(every_read_matches, G_N_ELEMENTS(faithful))
{
    RECORD(faithful[_i].program, faithful[_i].mode);
    assert_counts(REPLAY(0), faithful[_i].launches, faithful[_i].reads, faithful[_i].reads);
}

static const struct {
    const char *mode, *reason;
} unseen[] = {
    {"from_kernel", "writes from memory in place that an unfinished command may change"},
    {"from_map", "writes from a map that the program had not waited for"},
    {"into_map", "a read that the program had not waited for fills the map"},
    {"meddling", "written to buffer#2 in place while a command could change that memory"},
    {"left_mapped", "launch 1 of bump uses buffer#2 while the program has it mapped"},
};

TEST_EACH(bytes_that_the_recording_could_not_see_are_refused, G_N_ELEMENTS(unseen))
{
    assert_status(RECORD("flows", unseen[_i].mode), 0);
    json_t *report = REPLAY(2);
    assert_contains(jq_text(report, "whole/error"), unseen[_i].reason);
    assert_lacks(jq_show(jq_get(report, "whole/mismatches")), "different");
}

TEST(what_the_settings_changed_is_replayed_as_it_ran)
{
    assert_status(RECORD("replayed", "tangled", "OCLTRACE_WORK_GROUP=advance=8",
                         "OCLTRACE_BUILD_OPTIONS=-Dget_local_size=get_num_groups"),
                  0);
    assert_counts(REPLAY(0), 4, 4, 4);
    assert_contains(OCLTRACE("replay", "t.oclt", "--capture", "advance:3")->err,
                    "user events changed the order of the launches of advance");
}

TEST(a_kernel_that_differs_from_run_to_run_is_named)
{
    assert_status(RECORD("replayed", "noisy"), 0);
    json_t *report = REPLAY(1);
    assert_counts(report, 3, 2, 1);
    ck_assert_uint_eq(jq_length(report, "whole/nondeterministic"), 1);
    ck_assert_str_eq(jq_text(report, "whole/mismatches/0/cause"), "nondeterministic");
    ck_assert_str_eq(jq_text(report, "whole/mismatches/0/culprit/kernel"), "clock");
    ck_assert_str_eq(jq_text(report, "whole/mismatches/0/kernel"), "advance");

    struct outcome *alone = OCLTRACE("replay", "t.oclt", "--capture", "clock", "--runs", "1");
    assert_status(alone, 1);
    assert_contains(alone->out, "The kernel is nondeterministic");
    assert_lacks(alone->out, "MISMATCH");
}

TEST(bytes_that_nothing_wrote_are_no_mismatch_but_results_from_them_are)
{
    assert_status(RECORD("replayed", "unwritten", "MALLOC_PERTURB_=7"), 0);
    json_t *report = REPLAY(1);
    assert_counts(report, 2, 2, 1);
    ck_assert_int_eq(jq_int(report, "whole/processes/0/reads_partly_unwritten"), 1);
    ck_assert_str_eq(jq_text(report, "whole/mismatches/0/cause"), "unstable");

    /* Other code may be failing to write what the recorded code did. */
    report = REPLAY(1, "--build-options", "-DOTHER");
    assert_counts(report, 2, 2, 0);
    ck_assert_str_eq(jq_text(report, "whole/mismatches/cause=unwritten/kernel"), "third");
}

TEST(an_edit_is_judged_by_the_type_of_the_argument_that_wrote_the_memory)
{
    assert_status(RECORD("replayed", "thirds"), 0);
    edit("third", "s|value / 3.0f|value / 3.0f + (value == 2) * 1e-6f|");
    struct outcome *exact = OCLTRACE("replay", "t.oclt", "--source", "edits");
    assert_status(exact, 1);
    assert_contains(exact->out, "3 of 4 reads match");
    assert_matches(exact->out,
                   "read 2, of buffer#2, last\\s+written\\s+by\\s+launch\\s+2\\s+of\\s+third");
    assert_contains(exact->out, "Argument 0 (p): 128 of 256 floats differ");
    assert_matches(exact->out, "a\\s+fix\\s+should");
    assert_counts(REPLAY(0, "--source", "edits", "--tolerance", "1e-5"), 5, 4, 4);
    assert_counts(REPLAY(1, "--source", "edits", "--tolerance", "1e-5%"), 5, 4, 3);

    json_t *one = jq_get(REPLAY(0, "--source", "edits", "--capture", "third:3"), "replays/0");
    ck_assert_int_eq(jq_int(one, "launch"), 3);
    ck_assert(json_real_value(jq_get(one, "noise")) >= 0.03);
}

TEST(a_run_that_was_recorded_with_an_edit_takes_a_later_one)
{
    assert_status(RECORD("replayed", "thirds"), 0);
    edit("third", "s|3.0f|4.0f|");
    ck_assert_int_eq(remove("t.oclt"), 0);
    assert_status(RECORD("replayed", "thirds", "OCLTRACE_REPLACE=edits"), 0);
    assert_contains(OCLTRACE("replay", "t.oclt", "--source", "edits")->err, "holds no edit");
    assert_status(RUN(.argv = ARGS("sh", "-c", "sed -i 's|/ 4.0f|/ 5.0f|' edits/*.cl")), 0);
    ck_assert_int_lt(jq_int(REPLAY(1, "--source", "edits"), "whole/reads_matching"), 4);
}

TEST(one_launch_of_a_run_that_was_recorded_with_an_edit_takes_a_later_one)
{
    assert_status(RECORD("replayed", "thirds"), 0);
    edit("third", "s|3.0f|4.0f|");
    ck_assert_int_eq(remove("t.oclt"), 0);
    assert_status(RECORD("replayed", "thirds", "OCLTRACE_REPLACE=edits"), 0);
    assert_contains(OCLTRACE("replay", "t.oclt", "--capture", "third:2", "--source", "edits")->err,
                    "holds no edit");
    assert_status(RUN(.argv = ARGS("sh", "-c", "sed -i 's|/ 4.0f|* 0.25f|' edits/*.cl")), 0);
    ck_assert(
        jq_bool(REPLAY(0, "--capture", "third:2", "--source", "edits"), "replays/0/is_edited"));
    assert_status(RUN(.argv = ARGS("sh", "-c", "sed -i 's|0.25f|0.5f|' edits/*.cl")), 0);
    ck_assert(
        !jq_bool(REPLAY(1, "--capture", "third:2", "--source", "edits"), "replays/0/matches"));
}

TEST(an_edit_to_another_program_gives_no_speed_up)
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "thirds", "OCLTRACE_CAPTURE=third"), 0);
    edit("sc_add", "s/kernel void/this is not C/");
    struct outcome *replay =
        OCLTRACE("replay", "t.oclt", "--source", "edits", "--capture", "third");
    assert_status(replay, 2);
    assert_lacks(replay->out, "Speed-up");
    assert_contains(replay->err, "edits holds no edit to the code that was replayed");
}

TEST(a_speed_up_within_the_noise_is_no_clear_change)
{
    use_fake_driver("kernel_time 10us");
    assert_status(RECORD("replayed", "thirds", "OCLTRACE_CAPTURE=third"), 0);
    assert_contains(OCLTRACE("replay", "t.oclt", "--capture", "third", "--options", "-w")->out,
                    "Speed-up: 1.00x (noise 3%), which is no clear change");
}

TEST(two_replays_can_be_compared_on_the_same_work)
{
    use_fake_driver("device Slow\nkernel_time 2ms\ndevice Fast\nkernel_time 100us");
    assert_status(RECORD("replayed", "thirds"), 0);
    assert_status(OCLTRACE("replay", "t.oclt", "-o", "slow.oclt"), 0);
    ck_assert(!jq_bool(REPLAY(0, "--device", "Fast", "-o", "fast.oclt"),
                       "whole/processes/0/as_recorded"));
    struct outcome *diff = OCLTRACE("diff", "slow.oclt", "fast.oclt");
    assert_matches(diff->out, "third +3 +3 +2.00 ms +100 us");
    ck_assert_str_eq(diff->err, "");
    assert_contains(OCLTRACE("replay", "t.oclt", "-o", "./t.oclt")->err, "being replayed");
    ck_assert(!scratch_exists("t.oclt.old"));
}

TEST(a_cached_binary_needs_its_source_on_another_driver)
{
    use_fake_driver("");
    assert_status(
        RUN(.argv = ARGS("sh", "-c", "\"$0\" cached && \"$0\" cached", test_program("captured")),
            .way = WAY_RUN, .trace = "both.oclt", .run_options = ARGS("--data")),
        0);
    assert_status(RECORD("captured", "cached"), 0);
    assert_counts(REPLAY(0), 1, 1, 1);
    use_fake_driver("driver_version 2\nlog calls");
    assert_contains(jq_text(REPLAY(2), "whole/error"), "loaded as a binary");
    assert_counts(OCLTRACE_JSON("replay", "both.oclt"), 2, 2, 2);
    ck_assert_int_eq(fake_calls("clCreateProgramWithSource"), 2);
}

/* Under `ptx`, a launch of the fake driver has an effect. */
TEST(a_capture_is_not_blamed_for_the_variables_that_it_lacks)
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "stateful", "OCLTRACE_CAPTURE=sc_add"), 0);
    assert_lacks(OCLTRACE("summary", "t.oclt")->err, "warning");
    use_fake_driver("ptx");
    assert_contains(jq_text(REPLAY(2, "--capture", "sc_add"), "replays/0/error"),
                    "variables at program scope");
}

TEST(il_is_built_with_its_constants)
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "specialised"), 0);
    assert_counts(REPLAY(0, "-o", "again.oclt"), 1, 1, 1);
    assert_matches(OCLTRACE("dump", "again.oclt")->out,
                   "clSetProgramSpecializationConstant\\(program#1, 7, 4, .*(2a|42)");
    use_fake_driver("version \"OpenCL 1.2\"");
    assert_contains(jq_text(REPLAY(2), "whole/error"), "SPIR-V, which Fake GPU does not take");
}

static const struct {
    const char *mode, *reason;
    int launches;
} refused[] = {
    {"native", "a function of its own as a kernel (clEnqueueNativeKernel)", 2},
    {"unknown", "may have called clEnqueueUnknownFAKE", 0},
};

TEST_EACH(what_cannot_be_replayed_is_refused_by_name, G_N_ELEMENTS(refused))
{
    use_fake_driver("");
    assert_status(RECORD("replayed", refused[_i].mode), 0);
    json_t *report = REPLAY(2);
    assert_contains(jq_text(report, "whole/error"), refused[_i].reason);
    ck_assert_int_eq(jq_int(report, "whole/launches"), refused[_i].launches);
}

static const struct {
    const char *fault, *story;
} mishaps[] = {
    {"crash clEnqueueNDRangeKernel when 2",
     "stopped in launch 2 of third: the kernel or its driver crashed"},
    {"crash clEnqueueReadBuffer", "an earlier one may have written outside"},
    {"abort clBuildProgram", "stopped in clBuildProgram: the driver crashed (Aborted)"},
    {"hang clBuildProgram", "stopped in clBuildProgram: the driver did not finish in time"},
    {"fail clEnqueueReadBuffer -5\nfail clFinish -5",
     "stopped in launch 1 of third: cannot finish"},
};

TEST_EACH(a_replay_that_crashes_or_hangs_says_where, G_N_ELEMENTS(mishaps))
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "thirds"), 0);
    use_fake_driver(mishaps[_i].fault);
    struct outcome *replay =
        OCLTRACE("replay", "t.oclt", "--timeout", strstr(mishaps[_i].fault, "hang") ? "1s" : "50s");
    assert_status(replay, 1);
    assert_contains(replay->out, mishaps[_i].story);
}

TEST(a_replay_that_crashes_still_knows_its_edit_and_its_device)
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "thirds"), 0);
    edit("third", "s|3.0f|4.0f|");
    use_fake_driver("crash clEnqueueNDRangeKernel when 2");
    ck_assert(!jq_bool(REPLAY(1, "--source", "edits"), "whole/processes/0/as_recorded"));
    use_fake_driver("device Other\ncrash clEnqueueNDRangeKernel when 2");
    json_t *process = jq_get(REPLAY(1), "whole/processes/0");
    ck_assert(!jq_bool(process, "as_recorded"));
    ck_assert_str_eq(jq_text(process, "devices/0/name"), "Other");
}

TEST(a_launch_that_is_taken_on_another_device_is_not_called_the_recorded_one)
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "thirds"), 0);
    ck_assert_str_eq(OCLTRACE("replay", "t.oclt", "--capture", "third")->err, "");
    use_fake_driver("device Other");
    assert_contains(OCLTRACE("replay", "t.oclt", "--capture", "third")->err,
                    "are those of Other, and not the recorded ones");
}

TEST(a_replay_that_compares_nothing_is_no_pass)
{
    use_fake_driver("");
    assert_status(RECORD("flows", "fruitless"), 0);
    struct outcome *replay = OCLTRACE("replay", "t.oclt");
    assert_status(replay, 2);
    assert_contains(replay->out, "Not compared: 1 read whose bytes the trace lacks");
    assert_contains(replay->out, "Left out: 3 reads of new memory");
    assert_lacks(replay->out, "read nothing back");
    assert_contains(replay->err, "no result was compared");
}

TEST_EACH(the_call_that_a_program_died_in_is_replayed, 2)
{
    const char *call = _i ? "clBuildProgram" : "clEnqueueNDRangeKernel";
    use_fake_driver(test_format("crash %s", call));
    assert_status(RECORD("replayed", "thirds"), 128 + 11);
    json_t *report = REPLAY(1);
    ck_assert_str_eq(jq_text(report, "whole/processes/0/call"), call);
    ck_assert(!jq_bool(report, "whole/processes/0/recording_exited"));
}

TEST(part_of_a_run_is_never_passed_as_all_of_it)
{
    use_fake_driver("");
    assert_status(RECORD("replayed", "thirds", "OCLTRACE_LAUNCHES=-2"), 0);
    json_t *report = REPLAY(2);
    ck_assert_int_eq(jq_int(report, "whole/launches"), 2);
    ck_assert_ptr_nonnull(jq_find(report, "whole/processes/0/early_end"));
    assert_contains(OCLTRACE("replay", "t.oclt", "--capture", "third:3")->err,
                    "only part of the run");

    assert_status(RUN(.argv = ARGS(test_program("replayed"), "thirds"), .way = WAY_RUN,
                      .trace = "whole.oclt", .run_options = ARGS("--data")),
                  0);
    size_t size;
    const char *bytes = scratch_read("whole.oclt", &size);
    scratch_write_bytes("t.oclt", bytes, size - 64);
    assert_contains(jq_text(REPLAY(2), "whole/processes/0/early_end"), "cut or damaged");
}

TEST(what_a_run_releases_its_replay_does_too)
{
    use_fake_driver("");
    assert_status(RUN(.argv = ARGS(test_program("replayed"), "churn", "1000"), .way = WAY_RUN,
                      .trace = "t.oclt", .run_options = ARGS("--data")),
                  0);
    use_fake_driver("log calls");
    assert_counts(REPLAY(2), 1000, 0, 0);
    ck_assert_int_ge(fake_calls("clReleaseMemObject"), 1000);
    ck_assert_int_ge(fake_calls("clReleaseEvent"), 1000 - 64);
}
