/* Each rule of `check` on a program that breaks it, and on one that nearly does. Waste is measured
 * on the fake driver, whose delays do not depend on the machine. */
#include "support/harness.h"

#include <unistd.h>

static struct outcome *record(const char *mode, const char *number, const char *setting)
{
    return RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS(setting),
               .argv = ARGS(test_program("lapses"), mode, number));
}

static json_t *findings_with_status(int status, const char *option)
{
    struct outcome *run = OCLTRACE("check", "--json", "t.oclt", option);
    assert_status(run, status);
    return jq_get(jq_parse(run->out), "findings");
}

static json_t *findings_of(const char *mode, const char *number, int status)
{
    assert_status(record(mode, number, NULL), 0);
    return findings_with_status(status, NULL);
}

static void assert_none(json_t *findings)
{
    ck_assert_msg(json_array_size(findings) == 0, "%s", jq_show(findings));
}

static const char *const innocent[][2] = {{"well_written"},
                                          {"probing"},
                                          {"use_of_lent_objects"},
                                          {"released_argument", "0"},
                                          {"cloned_argument", "0"}};

TEST_EACH(a_sound_program_has_no_findings, G_N_ELEMENTS(innocent))
{
    assert_none(findings_of(innocent[_i][0], innocent[_i][1], 0));
}

TEST(probing_is_shown_on_request)
{
    use_fake_driver("");
    assert_none(findings_of("probing", NULL, 0));
    json_t *findings = findings_with_status(0, "--all");
    ck_assert_uint_eq(json_array_size(findings), 4);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_str_eq(jq_text(json_array_get(findings, i), "id"), "failed-call");
        ck_assert_str_eq(jq_text(json_array_get(findings, i), "severity"), "note");
    }
}

TEST(failed_calls_are_grouped_and_explained)
{
    json_t *findings = findings_of("failed_calls", NULL, 1);
    ck_assert_uint_eq(json_array_size(findings), 4);
    ck_assert_int_eq(jq_int(findings, "0/count"), 2);
    assert_matches(jq_text(findings, "0/message"),
                   "clEnqueueNDRangeKernel.*sc_add.*CL_INVALID_WORK_GROUP_SIZE");
    assert_contains(jq_text(findings, "0/fix"),
                    "local size 64 does not divide the global size 100");
    assert_contains(jq_text(findings, "1/fix"), "4 bytes from offset 2 reach outside buffer#1");
    assert_contains(jq_text(findings, "2/evidence"), "CL_DEVICE_GLOBAL_MEM_SIZE, 4");
    ck_assert_str_eq(jq_text(findings, "3/fix"), "The size is 0.");
}

TEST(a_failed_build_is_one_finding_with_its_log)
{
    use_fake_driver("");
    json_t *findings = findings_of("failed_build", NULL, 1);
    ck_assert_uint_eq(json_array_size(findings), 1);
    assert_contains(jq_text(findings, "id=build-failed/message"), "\"-DFAST\"");
    assert_contains(jq_text(findings, "id=build-failed/evidence"), "error");
}

TEST(a_build_that_fails_in_the_background_is_a_fault)
{
    use_fake_driver("build_time 5ms");
    ck_assert_int_eq(
        jq_int(findings_of("failed_background_build", NULL, 1), "id=build-failed/count"), 1);
}

TEST(a_build_with_a_fallback_is_no_fault)
{
    use_fake_driver("fail clBuildProgram -11 when 2");
    json_t *findings = findings_of("build_with_fallback", NULL, 0);
    ck_assert_str_eq(jq_text(findings, "id=build-failed/severity"), "note");
}

TEST(a_command_that_fails_later_is_a_fault)
{
    use_fake_driver("kernel_error -5");
    record("work_groups", "64", NULL);
    ck_assert_int_eq(jq_int(findings_with_status(1, NULL), "id=command-failed/count"), 20);
}

TEST_EACH(commands_that_a_user_event_aborts_have_failed, 2)
{
    if (_i)
        use_fake_driver("platform \"Intel(R) OpenCL\"\ndevice Xeon\ntype cpu\nhides_aborts");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
        .argv = ARGS(test_program("orders"), "U La:0 La:0 A:0 X:1,2"));
    ck_assert_int_eq(jq_int(findings_with_status(1, NULL), "id=command-failed/count"), 2);
}

TEST(finding_no_device_at_all_is_a_warning)
{
    use_fake_driver("platform Empty");
    assert_status(record("well_written", NULL, NULL), 2);
    ck_assert_str_eq(jq_text(findings_with_status(0, NULL), "id=no-device/severity"), "warning");
}

TEST(the_call_that_a_program_died_in_is_named)
{
    use_fake_driver("kill clFinish");
    record("well_written", NULL, NULL);
    json_t *findings = findings_with_status(0, NULL);
    ck_assert_uint_eq(json_array_size(findings), 1);
    assert_contains(jq_text(findings, "id=unfinished-call/message"), "clFinish");
}

TEST_EACH(a_wait_behind_a_user_event_shows_the_chain, 2)
{
    use_fake_driver("kill clFinish");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
        .argv = ARGS(test_program("orders"), _i ? "U La:0 Lb:1 S:0 Fb" : "U La:0 Lb:1 Fb"));
    json_t *evidence = jq_get(findings_with_status(0, NULL), "id=unfinished-call/evidence");
    if (_i)
        ck_assert(json_is_null(evidence));
    else
        assert_matches(json_string_value(evidence), "queue#3.*\\nsc_add on queue#2.*\\nevent#1,");
}

TEST(leaks_say_where_they_were_made)
{
    use_fake_driver("");
    record("leaks", NULL, "OCLTRACE_STACKS=1");
    json_t *leak = jq_get(findings_with_status(0, NULL), "id=leak");
    ck_assert_int_eq(jq_int(leak, "count"), 201);
    assert_matches(jq_text(leak, "evidence"),
                   "^200 events from clEnqueueNDRangeKernel.*\\n  at rig_launch");
    assert_matches(jq_text(leak, "evidence"),
                   "^1 buffer \\(4.00 KiB\\) from clCreateBuffer: buffer#2");
    assert_contains(jq_show(leak), "Every event");
}

static const char *const partial[][2] = {
    {"killed_holding_objects", NULL},
    {"well_written", "OCLTRACE_LAUNCHES=-50"},
    {"leaks", "OCLTRACE_CLASSES=launch"},
};

TEST_EACH(a_partial_trace_has_no_leaks, G_N_ELEMENTS(partial))
{
    use_fake_driver("");
    record(partial[_i][0], NULL, partial[_i][1]);
    assert_none(findings_with_status(0, "--allow-partial"));
    assert_contains(OCLTRACE("check", "t.oclt")->out, "Leaks are not judged");
}

TEST_EACH(a_capped_trace_has_no_false_faults, 2)
{
    use_fake_driver("");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("launches"), "50000"),
        .env = ARGS("OCLTRACE_MAX_SIZE=256K", _i ? "OCLTRACE_RING=1" : NULL));
    assert_none(findings_with_status(0, NULL));
}

TEST(a_cut_trace_has_no_leaks)
{
    use_fake_driver("");
    record("many_objects", "0", NULL);
    size_t size;
    const char *bytes = scratch_read("t.oclt", &size);
    for (size_t kept = size / 2; kept < size; kept += size / 16) {
        scratch_write_bytes("t.oclt", bytes, kept);
        assert_none(findings_with_status(2, NULL));
    }
}

TEST(use_after_release_is_a_fault)
{
    json_t *finding = jq_get(findings_of("use_after_release", NULL, 1), "id=use-after-release");
    ck_assert_int_eq(jq_int(finding, "count"), 1);
    assert_contains(jq_text(finding, "evidence"), "clGetProgramInfo(program#2");
    assert_contains(jq_text(finding, "fix"), "program#2, from clCreateProgramWithSource");
}

TEST_EACH(a_launch_with_a_released_argument_is_a_fault, 2)
{
    json_t *finding = jq_get(findings_of(_i ? "cloned_argument" : "released_argument", "1", 1),
                             "id=released-argument");
    ck_assert_int_eq(jq_int(finding, "count"), 1);
    assert_contains(jq_text(finding, "message"), "released buffer as argument 0");
}

static const struct {
    const char *id, *mode, *guilty, *innocent, *script;
    json_int_t count, least_ms;
} wastes[] = {
    {"repeated-build", "builds", "1", "0", "build_time 20ms", 2, 40},
    {"wait-per-launch", "waits", "1", "0", "delay clFinish 200us", 199, 35},
    {"tiny-transfers", "small_writes", "1", "0", "delay clEnqueueWriteBuffer 200us", 199, 39},
    {"created-in-loop", "many_objects", "1", "0", "delay clCreateBuffer 200us", 199, 39},
    {"created-in-loop", "many_objects", "1", "0", "delay clCreateKernel 200us", 199, 39},
    {"work-group-size", "work_groups", "1", "64", "kernel_time 2ms", 20, 38},
    {"work-group-size", "work_groups", "16", "33", "kernel_time 2ms", 20, 19},
};

TEST_EACH(waste_is_found_with_its_cost, G_N_ELEMENTS(wastes))
{
    use_fake_driver(wastes[_i].script);
    json_t *finding = jq_get(findings_of(wastes[_i].mode, wastes[_i].guilty, 0), "0");
    ck_assert_str_eq(jq_text(finding, "id"), wastes[_i].id);
    ck_assert_int_eq(jq_int(finding, "count"), wastes[_i].count);
    ck_assert_int_ge(jq_int(finding, "cost_ns"), wastes[_i].least_ms * 1000000);
}

TEST_EACH(time_that_is_needed_is_no_waste, G_N_ELEMENTS(wastes))
{
    use_fake_driver(wastes[_i].script);
    record(wastes[_i].mode, wastes[_i].innocent, NULL);
    assert_none(findings_with_status(0, "--all"));
}

/* As in hashcat, whose kernel is written in vectors: each work-item takes long. */
TEST(a_processor_is_not_taken_to_have_idle_lanes)
{
    use_fake_driver("type cpu\nkernel_time 2ms");
    assert_none(findings_of("work_groups", "1", 0));
    json_t *unsure = jq_get(findings_with_status(0, "--all"), "id=work-group-size");
    ck_assert_int_eq(jq_int(unsure, "cost_ns"), 0);

    use_fake_driver("type cpu\ncompute_units 1\nkernel_time 80us");
    unlink("t.oclt");
    record("work_groups", "1", NULL);
    ck_assert_int_gt(jq_int(findings_with_status(0, "--all"), "id=work-group-size/cost_ns"), 0);
}

TEST(work_groups_that_all_run_at_once_cost_nothing)
{
    use_fake_driver("compute_units 500\nkernel_time 2ms");
    assert_none(findings_of("work_groups", "1", 0));
}

TEST(advice_that_has_been_followed_is_not_repeated)
{
    use_fake_driver("kernel_time 2ms");
    const char *command = jq_text(findings_of("work_groups", "1", 0), "id=work-group-size/command");
    const char *option = match_group(command, "^ocltrace run --work-group (\\w+=256) -- ");
    unlink("t.oclt");
    record("work_groups", "1", test_format("OCLTRACE_WORK_GROUP=%s", option));
    assert_none(findings_with_status(0, "--all"));
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "limits/0/work_group"), 256);
}

/* The last release frees the context too, on NVIDIA in 60 ms. */
TEST(a_release_that_nothing_replaces_is_no_waste)
{
    use_fake_driver("log calls");
    record("many_objects", "1", NULL);
    use_fake_driver(
        test_format("delay clReleaseMemObject 500ms when %d", fake_calls("clReleaseMemObject")));
    unlink("t.oclt");
    record("many_objects", "1", NULL);
    json_t *findings = findings_with_status(0, "--all");
    ck_assert_ptr_nonnull(jq_find(findings, "id=created-in-loop"));
    ck_assert_int_lt(jq_sum(OCLTRACE_JSON("check", "--all", "t.oclt"), "findings", "cost_ns"),
                     500000000);
}

static json_int_t cost_of(const char *id, const char *script, const char *mode, const char *number)
{
    use_fake_driver(script);
    assert_status(record(mode, number, NULL), 0);
    return jq_int(findings_with_status(0, "--all"), "id=%s/cost_ns", id);
}

/* The host's 2 ms could hide the kernel's 1 ms, so the whole wait is waste. */
TEST(a_wait_costs_the_overlap_that_it_prevents)
{
    const char *script = "kernel_time 1ms\ndelay clEnqueueNDRangeKernel 2ms";
    ck_assert_int_ge(cost_of("wait-per-launch", script, "waits", "1"), 150000000);
}

static json_t *findings_of_script(const char *driver, const char *script)
{
    use_fake_driver(driver);
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("scripted"), script)),
        0);
    return findings_with_status(0, "--all");
}

static const char *const needed_waits[][2] = {
    {"60(af)", "^An in-order queue runs"},       {"60(waf)", "^An in-order queue runs"},
    {"60(Waf)", "before you change its memory"}, {"30(af/bf/)", "all that orders the commands"},
    {"o60(af)", "all that orders the commands"},
};

TEST_EACH(a_wait_that_is_needed_is_not_simply_advised_away, G_N_ELEMENTS(needed_waits))
{
    json_t *findings = findings_of_script("delay clFinish 100us", needed_waits[_i][0]);
    assert_matches(jq_text(findings, "id=wait-per-launch/fix"), needed_waits[_i][1]);
}

TEST(a_binary_is_rebuilt_needlessly_only_within_a_context)
{
    json_t *findings = findings_of_script("build_time 5ms", "PPPxPxPP");
    assert_contains(jq_text(findings, "id=repeated-build/message"), "3 times with the same binary");
    ck_assert_int_ge(jq_int(findings, "id=repeated-build/cost_ns"), 15000000);
}

static json_int_t time_in(const char *function)
{
    return jq_int(OCLTRACE_JSON("summary", "t.oclt"), "calls/name=%s/total_ns", function);
}

TEST(a_small_read_is_not_charged_with_the_kernel_before_it)
{
    json_int_t cost = cost_of("tiny-transfers", "kernel_time 3ms", "busy", "0");
    ck_assert_int_lt(cost, time_in("clEnqueueReadBuffer") - 300000000);
}

TEST(objects_that_are_made_while_a_kernel_runs_cost_little)
{
    json_int_t cost =
        cost_of("created-in-loop", "kernel_time 4ms\ndelay clCreateBuffer 2ms", "busy", "1");
    ck_assert_int_lt(cost, time_in("clCreateBuffer") - 200000000);
}

TEST(on_a_processor_only_small_writes_that_block_have_a_cost)
{
    const char *script = "type cpu\ndelay clEnqueueWriteBuffer 200us";
    ck_assert_int_eq(cost_of("tiny-transfers", script, "small_writes", "2"), 0);
    unlink("t.oclt");
    ck_assert_int_ge(cost_of("tiny-transfers", script, "small_writes", "1"), 39000000);
}

TEST(waste_is_ranked_by_cost)
{
    use_fake_driver("kernel_time 2ms");
    record("work_groups", "16", NULL);
    record("work_groups", "1", NULL);
    json_t *findings = findings_with_status(0, NULL);
    assert_contains(jq_text(findings, "0/message"), "work-groups of 1 item ");
    assert_contains(jq_text(findings, "1/message"), "work-groups of 16 items");
}

TEST_EACH(driver_messages_are_kept_and_change_nothing, 6)
{
    const char *number = test_format("%d", _i % 3);
    use_fake_driver("message clFlush \"page fault at 0x1f00\"");
    struct outcome *bare = RUN(.argv = ARGS(test_program("lapses"), "messages", number));
    struct outcome *traced = RUN(.way = WAY_PRELOAD + _i / 3, .trace = "t.oclt",
                                 .argv = ARGS(test_program("lapses"), "messages", number));
    assert_same_behaviour(bare, traced);
    assert_match_count(traced->out, "^callback: page fault at 0x1f00, fake, data$",
                       _i % 3 == 1 ? 2 : 0);
    assert_match_count(traced->out, "^context: -30$", _i % 3 == 2);
    json_t *finding = jq_get(findings_with_status(_i % 3 == 2, NULL), "id=driver-message");
    ck_assert_str_eq(jq_text(finding, "evidence"), "page fault at 0x1f00");
    ck_assert_int_eq(jq_int(finding, "count"), 2);
}

TEST(a_handle_in_the_place_of_its_address_is_a_fault)
{
    json_t *finding = jq_get(findings_of("handle_as_value", NULL, 1), "id=handle-as-value");
    assert_contains(jq_text(finding, "message"), "argument 0 of sc_add");
    ck_assert_int_eq(jq_int(finding, "count"), 1);
}
