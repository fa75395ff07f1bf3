/* Programs that go on without their device after an error, and those that only seem to. */
#include "support/harness.h"

#define TWO_GPUS "platform P\ndevice First\ndevice Second\n"
#define EXPECT(...) OCLTRACE("audit", "--no-probe", "--json", "t.oclt", "--expect", __VA_ARGS__)

static void record(const char *way, const char *setting)
{
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS(setting),
        .argv = ARGS(test_program("resilient"), way, "20"));
}

static const struct {
    const char *way, *fault, *story;
} cases[] = {
    {"host", "clEnqueueNDRangeKernel -5 when 10",
     "^clEnqueueNDRangeKernel failed with CL_OUT_OF_RESOURCES at .*no kernel ran in the remaining"},
    {"host", "clFinish -9999 when 10", "^clFinish failed with .*-9999.*no kernel ran"},
    {"linger", "clEnqueueReadBuffer -30 when 10", "CL_INVALID_VALUE.*remaining [0-9.]+ s"},
    {"second", "clEnqueueNDRangeKernel -4 when 10",
     "on the GPU \"First\".*from then on kernels ran only on the GPU \"Second\""},
    {"same", "clEnqueueNDRangeKernel -5 from 10", "no kernel ran"},
    {"same", "clEnqueueNDRangeKernel -5 when 10", NULL},
    {"quit", "clEnqueueReadBuffer -30 when 20", NULL},
};

TEST_EACH(a_fallback_fails_the_expectation, G_N_ELEMENTS(cases))
{
    use_fake_driver(test_format(TWO_GPUS "fail %s", cases[_i].fault));
    record(cases[_i].way, NULL);
    struct outcome *audit = EXPECT("gpu");
    json_t *finding = jq_find(jq_parse(audit->out), "findings/id=fell-back");
    assert_status(audit, cases[_i].story != NULL);
    ck_assert_int_eq(finding != NULL, cases[_i].story != NULL);
    if (finding)
        assert_matches(jq_text(finding, "message"), cases[_i].story);
}

TEST(run_leads_with_why_the_call_failed)
{
    use_fake_driver("fail clEnqueueNDRangeKernel -5 when 10");
    struct outcome *run = RUN(.way = WAY_RUN, .trace = "t.oclt",
                              .argv = ARGS(test_program("resilient"), "host", "20"));
    const char *why = jq_text(jq_parse(OCLTRACE("check", "--json", "t.oclt")->out),
                              "findings/id=failed-call/fix");
    assert_matches(run->err, "\\A(ocltrace: using .*\\n)+clEnqueueNDRangeKernel for sc_add failed");
    assert_contains(run->err, why);
    assert_matches(run->err, "^No kernel ran in the remaining");
    assert_match_count(run->err, "failed with", 1);
    assert_lacks(run->err, "Bound by");
}

TEST(run_leads_with_the_compilers_error)
{
    struct outcome *run = RUN(.way = WAY_RUN, .trace = "t.oclt",
                              .argv = ARGS(test_program("resilient"), "unbuilt", "3"));
    assert_matches(run->err, "^A build with no options failed .* The log says: .*'Real'$");
}

static const char *const long_runs[][3] = {
    {"second", "when 100", "only on the GPU \"Second\""},
    {"host", "when 39000", "no kernel ran"},
    {"same", "from 100", "no kernel ran"},
    {"same", "when 100", NULL},
};

TEST_EACH(the_totals_tell_the_same_once_calls_are_dropped, G_N_ELEMENTS(long_runs))
{
    use_fake_driver(test_format(TWO_GPUS "fail clEnqueueNDRangeKernel -5 %s", long_runs[_i][1]));
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS("OCLTRACE_MAX_SIZE=256K"),
        .argv = ARGS(test_program("resilient"), long_runs[_i][0], "40000"));
    ck_assert_int_gt(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "processes/0/overwritten_calls"),
                     0);
    struct outcome *audit = EXPECT("gpu");
    assert_status(audit, long_runs[_i][2] != NULL);
    if (long_runs[_i][2])
        assert_contains(audit->err, long_runs[_i][2]);
}

TEST(a_trace_of_launches_alone_shows_it_too)
{
    use_fake_driver("fail clEnqueueNDRangeKernel -5 when 10");
    record("host", "OCLTRACE_CLASSES=launch");
    assert_status(EXPECT("gpu"), 1);
}

TEST(a_window_that_closes_after_an_error_shows_none)
{
    use_fake_driver("fail clFinish -5 when 10");
    record("same", "OCLTRACE_LAUNCHES=1-10");
    assert_status(EXPECT("gpu", "--allow-partial"), 0);
}

TEST(one_process_that_falls_back_fails_them_all)
{
    use_fake_driver("");
    record("host", NULL);
    record("host", "OCLTRACE_INJECT=clEnqueueNDRangeKernel:when=1");
    assert_matches(EXPECT("gpu")->err, "resilient \\(pid \\d+\\) fell back");
}

TEST(a_device_that_was_only_tried_is_a_warning)
{
    use_fake_driver(TWO_GPUS "fail clEnqueueNDRangeKernel -5 when 1");
    record("second", NULL);
    struct outcome *audit = EXPECT("gpu");
    assert_status(audit, 0);
    ck_assert_str_eq(jq_text(jq_parse(audit->out), "findings/id=fell-back/severity"), "warning");
}

TEST_EACH(a_kernel_that_never_started_did_not_run, 2)
{
    use_fake_driver(_i ? "needs_flush" : "");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
        .argv = ARGS(test_program("orders"), _i ? "La La" : "U La:0 A:0 X:1"));
    struct outcome *audit = EXPECT("gpu");
    assert_status(audit, 1);
    assert_contains(jq_text(jq_parse(audit->out), "verdict"), "none was seen to finish");
}

static const char *const injected[][3] = {
    {"host", "clEnqueueNDRangeKernel:when=10", "CL_OUT_OF_RESOURCES"},
    {"quit", "clEnqueueReadBuffer:error=CL_INVALID_VALUE:when=20", "CL_INVALID_VALUE"},
    {"same", "clEnqueueReadBuffer:error=CL_INVALID_VALUE:when=3", "CL_INVALID_VALUE"},
};

TEST_EACH(run_names_the_error_and_the_command_that_explains_it, G_N_ELEMENTS(injected))
{
    struct outcome *run =
        RUN(.way = WAY_RUN, .trace = "t.oclt", .run_options = ARGS("--inject", injected[_i][1]),
            .argv = ARGS(test_program("resilient"), injected[_i][0], "20"));
    assert_matches(run->err,
                   test_format("clEnqueue\\w+( for \\w+)? failed with %s", injected[_i][2]));
    assert_contains(run->err, "ocltrace check t.oclt");
}
