/* Whatever the size limit drops, the figures and the verdicts are those of the whole run. */
#include "support/harness.h"
#include "support/soak_counts.h"

enum { LIMIT = 512 << 10 };

static const char *const limited[][3] = {{"OCLTRACE_MAX_SIZE=512K"},
                                         {"OCLTRACE_MAX_SIZE=512K", "OCLTRACE_RING=1"}};

static const char *soak(const char *trace, const char *const *settings, int seed,
                        const char *processes, const char *threads)
{
    return spawn_output(RUN(.way = WAY_PRELOAD, .trace = trace, .env = settings,
                            .argv = ARGS(test_program("soak"), test_format("%d", seed), "400000",
                                         processes, threads)));
}

static json_t *summary_after_dropping(void)
{
    json_t *summary = OCLTRACE_JSON("summary", "--by-size", "t.oclt");
    ck_assert_uint_le(scratch_size("t.oclt"), LIMIT);
    ck_assert_int_gt(jq_sum(summary, "processes", "overwritten_calls"), 0);
    ck_assert_int_eq(jq_sum(summary, "processes", "lost_calls"), 0);
    return summary;
}

TEST_EACH(the_totals_are_the_programs_own_counts, 2)
{
    use_fake_driver("");
    const char *printed = soak("t.oclt", limited[_i], _i, "2", "3");
    ck_assert_pstr_eq(soak_counts_compare(printed, summary_after_dropping()), NULL);
}

TEST(they_are_on_a_real_driver_too)
{
    const char *printed = soak("t.oclt", limited[0], 1, "1", "2");
    json_t *summary = summary_after_dropping();
    ck_assert_pstr_eq(soak_counts_compare(printed, summary), NULL);
    ck_assert_int_gt(jq_int(summary, "kernels/name=midday/total_ns"), 0);
}

/* `keys` of each row of a list, which `id` names, are the same in both reports. */
static void assert_same_rows(json_t *whole, json_t *capped, const char *list, const char *id,
                             const char *const *keys)
{
    ck_assert_msg(jq_length(capped, "%s", list) == jq_length(whole, "%s", list), "%s\nagainst %s",
                  jq_show(jq_get(capped, "%s", list)), jq_show(jq_get(whole, "%s", list)));
    for (size_t i = 0; i < jq_length(whole, "%s", list); i++) {
        const char *name = jq_text(whole, "%s/%zu/%s", list, i, id);
        for (const char *const *key = keys; *key; key++) {
            const char *path = test_format("%s/%s=%s/%s", list, id, name, *key);
            ck_assert_msg(json_equal(jq_get(capped, "%s", path), jq_get(whole, "%s", path)),
                          "%s: %s against %s", path, jq_show(jq_get(capped, "%s", path)),
                          jq_show(jq_get(whole, "%s", path)));
        }
    }
}

/* What is not waste, without the times, which differ from run to run. */
static const char *faults_in(const char *trace)
{
    struct outcome *run = OCLTRACE("check", "--json", "--all", trace);
    assert_status(run, 1);
    json_t *findings = jq_get(jq_parse(run->out), "findings");
    GString *text = test_keep(g_string_new(""));
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!jq_int(findings, "%zu/cost_ns", i))
            g_string_append_printf(text, "%s\n", jq_show(jq_get(findings, "%zu", i)));
    g_autoptr(GRegex) varying = g_regex_new("[0-9.]+ s\\b|0x[0-9a-f]+", 0, 0, NULL);
    return test_keep(g_regex_replace(varying, text->str, -1, 0, "", 0, NULL));
}

/* One thread does the same in every run of one seed, and the fake device's times are exact. */
TEST_EACH(a_tight_limit_changes_no_figure_and_no_verdict, 4)
{
    use_fake_driver("kernel_time midday 30us\nmessage clCreateSubBuffer \"look out\"\n");
    g_setenv("SOAK_MISUSE", "1", TRUE);
    g_setenv("OCLTRACE_TIMING", "all", TRUE);
    g_setenv("SOAK_BRIEF_POLLS", "1", TRUE);
    soak("whole.oclt", ARGS("OCLTRACE_MAX_SIZE=unlimited"), _i, "1", "1");
    soak("t.oclt", limited[_i % 2], _i, "1", "1");
    ck_assert_ptr_null(strstr(OCLTRACE("dump", "t.oclt", "--function=clCreateSubBuffer")->out,
                              "clCreateSubBuffer("));
    ck_assert_ptr_null(strstr(OCLTRACE("dump", "whole.oclt", "--function=clGetEventInfo")->out,
                              "like those above"));

    json_t *whole = OCLTRACE_JSON("summary", "whole.oclt"), *capped = summary_after_dropping();
    assert_same_rows(whole, capped, "calls", "name", ARGS("count", "errors"));
    assert_same_rows(whole, capped, "kernels", "name",
                     ARGS("launches", "timed", "total_ns", "min_ns", "median_ns", "max_ns"));
    assert_same_rows(whole, capped, "transfers", "direction", ARGS("count", "bytes", "total_ns"));
    assert_same_rows(whole, capped, "builds", "status", ARGS("count", "log"));
    ck_assert_int_eq(jq_int(capped, "peak_memory_bytes"), jq_int(whole, "peak_memory_bytes"));

    whole = OCLTRACE_JSON("audit", "--no-probe", "whole.oclt");
    capped = OCLTRACE_JSON("audit", "--no-probe", "--expect=gpu", "t.oclt");
    ck_assert_str_eq(jq_text(capped, "verdict"), jq_text(whole, "verdict"));
    ck_assert(json_equal(jq_get(capped, "devices"), jq_get(whole, "devices")));
    assert_same_rows(whole, capped, "findings", "id", ARGS("message"));

    const char *faults = faults_in("t.oclt");
    ck_assert_msg(g_str_equal(faults, faults_in("whole.oclt")), "%s\nagainst\n%s", faults,
                  faults_in("whole.oclt"));
    for (const char *const *id =
             ARGS("failed-call", "build-failed", "command-failed", "use-after-release",
                  "released-argument", "driver-message", "\"leak\"", "probed");
         *id; id++)
        assert_contains(faults, *id);
}

TEST(a_healthy_service_passes_every_gate)
{
    use_fake_driver("");
    g_setenv("SOAK_HEALTHY", "1", TRUE);
    soak("t.oclt", limited[0], 1, "2", "2");
    summary_after_dropping();
    struct outcome *check = OCLTRACE("check", "t.oclt");
    assert_status(check, 0);
    assert_contains(check->out, "no longer has the details");
    assert_status(OCLTRACE("audit", "--no-probe", "--expect=gpu", "t.oclt"), 0);
    assert_status(OCLTRACE("diff", "--fail-above=1%", "t.oclt", "t.oclt"), 0);
}

static void run_phases(const char *const *settings, const char *const *phases)
{
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = settings,
            .argv = ARGS(test_program("phases"), phases[0], phases[1], phases[2], phases[3])),
        0);
}

/* At the start, in the middle and at the end. */
TEST_EACH(a_lone_error_and_a_lone_kernel_are_never_lost, 6)
{
    static const char *const runs[][4] = {{"lone", "launches", "launches"},
                                          {"launches", "lone", "launches"},
                                          {"launches", "launches", "lone"}};
    use_fake_driver("");
    run_phases(limited[_i % 2], runs[_i / 2]);
    ck_assert_int_eq(jq_int(summary_after_dropping(), "kernels/name=lone/launches"), 1);
    struct outcome *check = OCLTRACE("check", "t.oclt");
    assert_status(check, 1);
    assert_contains(check->out, "clCreateBuffer(context#1, CL_MEM_READ_WRITE, 0, NULL)");
}

TEST(a_spell_on_another_device_fails_the_expectation)
{
    use_fake_driver("platform P\ndevice G\ntype gpu\ndevice C\ntype cpu\n");
    run_phases(limited[0], ARGS("launches", "elsewhere", "launches", NULL));
    summary_after_dropping();
    assert_status(OCLTRACE("audit", "--no-probe", "--expect=gpu", "t.oclt"), 1);
}

TEST(more_kernels_than_rows_keep_their_device_and_their_count)
{
    use_fake_driver("");
    run_phases(limited[0], ARGS("launches", "kernels", "launches", NULL));
    json_t *summary = summary_after_dropping();
    ck_assert_int_gt(jq_int(summary, "kernels/name=(unknown kernel)/launches"), 0);
    ck_assert_int_eq(jq_sum(summary, "kernels", "launches"),
                     jq_int(summary, "calls/name=clEnqueueNDRangeKernel/count"));
    assert_status(OCLTRACE("audit", "--no-probe", "--expect=gpu", "t.oclt"), 0);
}

TEST(builds_whose_notes_were_dropped_still_count)
{
    use_fake_driver("");
    run_phases(limited[0], ARGS("builds", "bad-build", "builds", "launches"));
    json_t *summary = summary_after_dropping();
    ck_assert_uint_lt(jq_length(summary, "builds"), 10);
    ck_assert_int_eq(jq_sum(summary, "builds", "count"),
                     jq_int(summary, "calls/name=clBuildProgram/count"));
    ck_assert_int_eq(jq_int(summary, "builds/status=error/count"), 1);
    struct outcome *check = OCLTRACE("check", "--json", "--all", "t.oclt");
    assert_status(check, 1);
    json_t *findings = jq_get(jq_parse(check->out), "findings");
    ck_assert_int_eq(jq_int(findings, "id=build-failed/count"), 1);
    ck_assert_int_eq(jq_int(findings, "id=repeated-build/count"),
                     jq_sum(summary, "builds", "count") - 3);
    ck_assert_ptr_null(jq_find(findings, "id=failed-call"));
}

TEST(a_polling_loop_takes_almost_no_room)
{
    enum { POLLS = 2000000 };
    use_fake_driver("");
    run_phases(NULL, ARGS("polls", NULL, NULL, NULL));
    /* Kept whole, each takes 17 bytes. */
    ck_assert_uint_lt(scratch_size("t.oclt"), POLLS / 2);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "calls/name=clGetEventInfo/count"),
                     POLLS);

    json_t *lines = OCLTRACE_JSON_LINES("dump", "--function=clGetEventInfo", "t.oclt");
    json_int_t calls = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        calls += jq_find(lines, "%zu/calls", i) ? jq_int(lines, "%zu/calls", i) : 1;
    ck_assert_int_eq(calls, POLLS);
    ck_assert_int_ge(jq_int(lines, "type=repeats/span_ns"),
                     jq_int(lines, "type=repeats/duration_ns"));
    assert_contains(OCLTRACE("dump", "t.oclt")->out,
                    "more calls of clGetEventInfo like those above, over ");
    assert_contains(spawn_output(OCLTRACE("export", "--format=csv", "-o", "-", "t.oclt")),
                    "function=clGetEventInfo, calls=");
}
