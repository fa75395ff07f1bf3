#include "support/harness.h"

static void record(const char *mode, const char *number)
{
    assert_status(RUN(.argv = ARGS(test_program("faulty"), mode, number), .way = WAY_PRELOAD,
                      .trace = "t.oclt", .env = ARGS("OCLTRACE_DATA=1")),
                  0);
}

/* Oclgrind is not on this PATH, since it takes longer than all the rest. PoCL needs a linker. */
#define VERIFY(...)                                                   \
    RUN(.argv = ARGS(test_tool(), "verify", "t.oclt", ##__VA_ARGS__), \
        .env = ARGS(path_without_oclgrind()))

static const char *path_without_oclgrind(void)
{
    const char *directory = scratch_aside("linker");
    scratch_write_script(
        test_format("%s/ld", directory),
        test_format("exec %s \"$@\"\n", (char *)test_keep(g_find_program_in_path("ld"))));
    return test_format("PATH=%s", directory);
}

static void need_oclgrind(void)
{
    if (!g_find_program_in_path("oclgrind"))
        test_skip("Oclgrind is not installed");
}

static json_t *findings_of(const struct outcome *verified, int status)
{
    assert_status(verified, status);
    return jq_get(jq_parse(verified->out), "findings");
}

static int count_faults(json_t *findings)
{
    int count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += g_str_equal(jq_text(findings, "%zu/severity", i), "fault");
    return count;
}

static const struct fault {
    const char *mode, *number, *id;
    int launch, argument, element;
} faults[] = {
    {"shifted", "24", "out-of-bounds", 7, 1, 256},
    {"shifted", "-3", "out-of-bounds", 7, 1, -3},
    {"sub_buffer", "0", "out-of-bounds", 3, 1, 256},
    {"shared", "0", "out-of-bounds", 2, 1, 256},
    {"passing_nan", "0", "first-nan", 7, 1, 41},
    {"operation", "5", "first-nan", 7, 1, 9},
    {"operation", "1", "uninitialised-read", 7, 1, 0},
    {"unwritten", "0", "uninitialised-read", 3, 1, 0},
    {"operation", "7", "nondeterministic", 7, 1, 3},
    {"unread_race", "0", "nondeterministic", 1, 1, 3},
};

static void assert_only_fault(json_t *findings, const struct fault *fault)
{
    ck_assert_msg(count_faults(findings) == 1, "%s", jq_show(findings));
    ck_assert_str_eq(jq_text(findings, "0/id"), fault->id);
    ck_assert_str_eq(jq_text(findings, "0/kernel"), "work");
    ck_assert_int_eq(jq_int(findings, "0/launch"), fault->launch);
    ck_assert_int_eq(jq_int(findings, "0/argument"), fault->argument);
    ck_assert_int_eq(jq_int(findings, "0/element"), fault->element);
    ck_assert_str_eq(jq_text(findings, "0/type"), "float");
}

TEST_EACH(a_fault_is_found_at_its_launch_and_element, G_N_ELEMENTS(faults))
{
    record(faults[_i].mode, faults[_i].number);
    assert_only_fault(findings_of(VERIFY("--json"), 1), &faults[_i]);
}

TEST(a_race_that_always_ends_the_same_way_is_found)
{
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    record("last_writer", "0");
    json_t *findings = findings_of(VERIFY("--json"), 1);
    ck_assert_uint_eq(json_array_size(findings), 1);
    ck_assert_int_eq(jq_int(findings, "id=nondeterministic/element"), 5);
    assert_contains(jq_text(findings, "0/message"), "reverse order");
}

TEST(a_kernel_in_which_oclgrind_finds_no_race_casts_doubt_on_the_driver)
{
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    record("last_writer", "0");
    const char *path = path_without_oclgrind();
    scratch_write_script(test_format("%s/oclgrind", path + strlen("PATH=")), "exit 0\n");
    const struct outcome *verified =
        RUN(.argv = ARGS(test_tool(), "verify", "--json", "t.oclt"), .env = ARGS(path));
    json_t *finding = jq_get(findings_of(verified, 1), "id=nondeterministic");
    assert_contains(jq_text(finding, "message"), "the driver has miscompiled it");
    assert_contains(jq_text(finding, "no_line"), "found no race");
}

TEST(a_race_is_found_after_atomics_which_are_named_as_not_searched)
{
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    record("last_writer", "1");
    const struct outcome *verified = VERIFY("--json");
    ck_assert_int_eq(jq_int(findings_of(verified, 1), "kernel=last/element"), 5);
    assert_contains(verified->out, "in every run, in list.");
}

TEST(a_race_between_an_input_and_an_output_in_one_buffer_is_found)
{
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    record("in_place", "0");
    json_t *findings = findings_of(VERIFY("--json"), 1);
    ck_assert_int_eq(jq_int(findings, "kernel=peek/argument"), 1);
    ck_assert_str_eq(jq_text(findings, "0/id"), "nondeterministic");
}

TEST_EACH(a_race_is_told_from_the_rounding_of_fast_math, 2)
{
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    record("fast_math", _i ? "1" : "0");
    ck_assert_int_eq(json_array_size(findings_of(VERIFY("--json"), _i)), _i);
}

TEST_EACH(a_read_outside_a_buffer_is_found_at_its_nearest_element, 2)
{
    record("overread", _i ? "-2" : "260");
    json_t *findings = findings_of(VERIFY("--json"), 1);
    ck_assert_uint_eq(json_array_size(findings), 1);
    ck_assert_int_eq(jq_int(findings, "id=out-of-bounds/argument"), 0);
    ck_assert_int_eq(jq_int(findings, "0/element"), _i ? -1 : 260);
}

TEST(a_read_outside_that_changes_nothing_is_no_fault)
{
    record("overread", "1");
    ck_assert_uint_eq(json_array_size(findings_of(VERIFY("--json"), 0)), 0);
}

TEST_EACH(a_write_outside_an_image_is_found, 2)
{
    record("painted", _i ? "-1" : "2");
    json_t *findings = findings_of(VERIFY("--json"), 1);
    ck_assert_uint_eq(json_array_size(findings), 1);
    ck_assert_int_eq(jq_int(findings, "id=out-of-bounds/launch"), 2);
    ck_assert_int_eq(jq_int(findings, "0/argument"), 1);
    ck_assert_int_eq(jq_int(findings, "0/element"), _i ? -4 * 16 : 4 * 256);
}

TEST(padding_copies_sentinels_and_integers_among_floats_are_no_faults)
{
    record("healthy", "0");
    json_t *findings = findings_of(VERIFY("--json"), 0);
    ck_assert_msg(json_array_size(findings) == 2, "%s", jq_show(findings));
    ck_assert_str_eq(jq_text(findings, "kernel=far/severity"), "warning");
    ck_assert_str_eq(jq_text(findings, "kernel=probe/severity"), "warning");
}

TEST(guard_bands_change_no_copy_and_no_image)
{
    record("pictures", "0");
    json_t *report = jq_parse(spawn_output(VERIFY("--json")));
    ck_assert_uint_eq(jq_length(report, "findings"), 0);
    ck_assert_msg(jq_length(report, "unchecked") == 1, "%s", jq_show(report));
    assert_contains(jq_text(report, "unchecked/0"), "1 buffer without guard bands");
}

TEST(an_overflow_that_another_kernel_takes_is_a_fault)
{
    record("overflow", "0");
    json_t *findings = findings_of(VERIFY("--json"), 1);
    ck_assert_uint_eq(json_array_size(findings), 1);
    ck_assert_int_eq(jq_int(findings, "kernel=probe/element"), 34);
}

TEST(reordering_and_garbage_that_nobody_reads_are_no_faults)
{
    record("unwritten", "1");
    json_t *findings = findings_of(VERIFY("--json"), 0);
    ck_assert_msg(json_array_size(findings) == 1, "%s", jq_show(findings));
    ck_assert_str_eq(jq_text(findings, "id=nondeterministic/kernel"), "list");
    assert_contains(jq_text(findings, "0/message"), "Only the order");
}

TEST(the_verdict_comes_first_and_oclgrind_gives_the_line)
{
    need_oclgrind();
    record("shifted", "24");
    struct outcome *verified = OCLTRACE("verify", "t.oclt");
    assert_status(verified, 1);
    ck_assert(g_str_has_prefix(verified->out, "1 fault. It is in launch 7 of work.\n"));
    assert_matches(verified->out, "floats\\s+256\\s+to\\s+279");
    assert_matches(verified->out,
                   "Invalid write of size 4, at line 20:\\n +out\\[i \\+ shift\\] = x;");
    assert_contains(verified->out, "ocltrace reproduce -o repro --capture work:7 t.oclt\n");
    assert_contains(verified->out, "Not checked");
}

TEST(a_crash_at_a_wild_write_is_an_overrun)
{
    need_oclgrind();
    RUN(.argv = ARGS(test_program("faulty"), "shifted", "2000000000"), .way = WAY_PRELOAD,
        .trace = "t.oclt", .env = ARGS("OCLTRACE_DATA=1"));
    json_t *findings = findings_of(OCLTRACE("verify", "--json", "t.oclt"), 1);
    ck_assert_str_eq(jq_text(findings, "0/id"), "out-of-bounds");
    ck_assert_int_eq(jq_int(findings, "0/launch"), 7);
    ck_assert_int_eq(jq_int(findings, "0/argument"), 1);
    ck_assert_int_eq(jq_int(findings, "0/line"), 20);
    ck_assert_str_eq(jq_text(findings_of(VERIFY("--json"), 1), "0/id"), "out-of-bounds");
}

TEST(a_recording_that_died_is_not_passed_over_in_silence)
{
    RUN(.argv = ARGS(test_program("faulty"), "killed", "0"), .way = WAY_PRELOAD, .trace = "t.oclt",
        .env = ARGS("OCLTRACE_DATA=1"));
    assert_contains(spawn_output(VERIFY("--json")), "Why the recorded run did not exit");
}

TEST(a_run_without_work_is_not_said_to_lack_its_data)
{
    use_fake_driver("");
    record("idle", "0");
    static const char *const commands[] = {"verify", "replay", "reproduce"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const struct outcome *outcome = RUN(.argv = ARGS(test_tool(), commands[i], "t.oclt"));
        assert_status(outcome, 2);
        assert_contains(outcome->err, "gave no device any work");
    }
}

TEST(a_crash_of_the_driver_in_a_launch_is_no_overrun)
{
    use_fake_driver("");
    record("shifted", "0");
    use_fake_driver("crash clEnqueueNDRangeKernel");
    ck_assert_str_eq(jq_text(findings_of(VERIFY("--json"), 1), "0/id"), "crash");
}

/* There, every launch of operation 8 rounds otherwise, and one element is far off. */
TEST(two_devices_are_compared_within_rounding)
{
    need_oclgrind();
    record("operation", "8");
    scratch_copy(test_build_path("tests/vendors/pocl.icd"), "vendors/pocl.icd");
    scratch_write("vendors/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n");
    g_setenv("OCL_ICD_VENDORS", test_format("%s/", scratch_path("vendors")), TRUE);
    json_t *findings = findings_of(VERIFY("--json", "--against", "oclgrind"), 1);
    assert_only_fault(findings, &(struct fault){.id = "divergence", 7, 1, 20});
    assert_contains(jq_text(findings, "0/message"),
                    "is 21 on the first and 31.5 on the second. 1 of 256");
}

TEST(a_device_that_is_compared_with_itself_is_said_to_be)
{
    record("shifted", "0");
    json_t *report = jq_parse(spawn_output(VERIFY("--json", "--against", "0.0")));
    ck_assert_int_eq(jq_int(report, "compared"), 12);
    assert_contains(jq_text(report, "unchecked/0"), "names the device that the replay runs on");
}

TEST(part_of_a_run_is_never_passed_as_all_of_it)
{
    use_fake_driver("");
    g_setenv("OCLTRACE_LAUNCHES", "-2", TRUE);
    record("shifted", "0");
    g_unsetenv("OCLTRACE_LAUNCHES");
    struct outcome *verified = VERIFY();
    assert_status(verified, 2);
    assert_contains(verified->out, "Not verified to the end");
    assert_contains(verified->err, "only part of the run");
}

TEST(a_crash_between_launches_is_laid_on_none)
{
    use_fake_driver("");
    record("shifted", "0");
    use_fake_driver("crash clReleaseMemObject");
    struct outcome *verified = VERIFY();
    assert_status(verified, 2);
    assert_contains(verified->err, "but not during a launch");
}

TEST(a_trace_without_data_is_refused)
{
    use_fake_driver("");
    assert_status(
        RUN(.argv = ARGS(test_program("launches"), "1"), .way = WAY_PRELOAD, .trace = "t.oclt"), 0);
    struct outcome *refusal = VERIFY();
    assert_status(refusal, 2);
    assert_contains(refusal->err, "run --data");
}

TEST_EACH(a_store_through_a_const_argument_is_laid_to_its_own_kernel, 3)
{
    record("lost_const", test_format("%d", _i));
    json_t *findings = findings_of(VERIFY("--json"), 1);
    ck_assert_msg(count_faults(findings) == 1, "%s", jq_show(findings));
    ck_assert_str_eq(jq_text(findings, "0/id"), _i < 2 ? "first-nan" : "nondeterministic");
    ck_assert_str_eq(jq_text(findings, "0/kernel"), "spoil");
    ck_assert_int_eq(jq_int(findings, "0/launch"), _i < 2 ? 2 : 1);
    ck_assert_int_eq(jq_int(findings, "0/argument"), 0);
    ck_assert_int_eq(jq_int(findings, "0/element"), _i < 2 ? 5 : 0);
}
