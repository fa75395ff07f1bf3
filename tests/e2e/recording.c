/* What a trace holds with default settings: enumeration, device times, and where threads were. */
#include "support/harness.h"

#include "common/api/api.h"

#include <signal.h>

#define HABITS(...) ARGS(test_program("habits"), __VA_ARGS__)

TEST_EACH(totals_equal_the_programs_own, 2)
{
    const char *own =
        spawn_output(RUN(.argv = ARGS(test_program("self_timed"), "500"), .way = WAY_PRELOAD + _i));
    json_t *summary = OCLTRACE_JSON("summary", ".");
    for (const char *const *name = ARGS("sc_add", "sc_other"); *name; name++) {
        ck_assert_int_eq(jq_int(summary, "kernels/name=%s/timed", *name), 500);
        ck_assert_int_eq(jq_int(summary, "kernels/name=%s/total_ns", *name),
                         match_int(own, test_format("^%s total_ns=(\\d+)$", *name)));
    }
}

TEST(a_program_that_asks_for_no_times_gets_them_in_its_trace)
{
    use_fake_driver("kernel_time 123456ns");
    assert_status(RUN(.argv = ARGS(test_program("launches"), "7"), .way = WAY_PRELOAD), 0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "."), "kernels/name=sc_add/total_ns"),
                     7 * 123456);
}

TEST(both_ways_at_once_record_each_call_once)
{
    const char *dumps[2];
    for (int i = 0; i < 2; i++) {
        const char *trace = i ? "both.oclt" : "preload.oclt";
        assert_status(RUN(.argv = ARGS(test_program("launches")), .way = i ? WAY_BOTH : WAY_PRELOAD,
                          .trace = trace),
                      0);
        dumps[i] = spawn_output(OCLTRACE("dump", "--no-times", trace));
    }
    assert_match_count(dumps[1], "clEnqueueNDRangeKernel\\(", 10);
    ck_assert_str_eq(dumps[0], dumps[1]);
}

TEST_EACH(enumeration_is_recorded, 2)
{
    use_fake_machine("laptop");
    struct outcome *run =
        RUN(.argv = ARGS(test_build_path("examples/montecarlo"), "--device=2", "--no-check"),
            .way = WAY_PRELOAD + _i);
    assert_status(run, 0);
    assert_line_count(run->err, 1);
    assert_contains(run->err, "Core(TM)2 Duo");
    assert_contains(run->err, "Intel(R) OpenCL");
    assert_contains(run->err, scratch_find("montecarlo.*.oclt"));

    const char *dump = spawn_output(OCLTRACE("dump", "."));
    assert_matches(dump, "clGetPlatformIDs\\(.*platform#1\\(AMD.*, platform#2\\(Intel");
    assert_matches(
        dump,
        "clGetDeviceIDs\\(platform#1, CL_DEVICE_TYPE_ALL, .*device#1\\(ATI.*, device#2\\(Intel");
    assert_matches(dump, "clGetDeviceInfo\\(device#1, CL_DEVICE_NAME, .*\"ATI RV710\"");
    assert_matches(dump, "clCreateContext\\(.*device#3");
}

TEST(only_variables_that_bear_on_opencl_are_kept)
{
    assert_status(RUN(.argv = HABITS("enumerate_only"), .way = WAY_PRELOAD, .trace = "t.oclt",
                      .env = ARGS("POCL_DEVICES=basic pthread", "API_TOKEN=not-for-strangers")),
                  0);
    size_t size;
    const char *bytes = scratch_read("t.oclt", &size);
    ck_assert_ptr_nonnull(memmem(bytes, size, "basic pthread", strlen("basic pthread")));
    ck_assert_ptr_nonnull(memmem(bytes, size, "/libOpenCL.so", strlen("/libOpenCL.so")));
    ck_assert_ptr_null(memmem(bytes, size, "not-for-strangers", strlen("not-for-strangers")));
}

TEST_EACH(a_kill_leaves_the_call_that_each_thread_was_in, 2)
{
    use_fake_driver("hang clFinish\nhang clEnqueueReadBuffer");
    struct outcome *run = START(.argv = HABITS("two_threads_stuck"), .way = WAY_PRELOAD + _i);
    spawn_await_output(run, "hanging in clFinish");
    spawn_await_output(run, "hanging in clEnqueueReadBuffer");
    kill(run->pid, SIGKILL);
    spawn_finish(run);

    const char *dump = spawn_output(OCLTRACE("dump", "."));
    assert_match_count(dump, "clFinish.*unfinished", 1);
    assert_match_count(dump, "clEnqueueReadBuffer.*unfinished", 1);
    assert_contains(dump, "clSetKernelArg(");
    ck_assert(!jq_bool(OCLTRACE_JSON("summary", "."), "processes/0/complete"));
}

TEST(a_crash_in_the_driver_names_the_call)
{
    use_fake_driver("crash clEnqueueNDRangeKernel when 4");
    assert_status(RUN(.argv = ARGS(test_program("launches")), .way = WAY_PRELOAD), 128 + SIGSEGV);
    assert_match_count(spawn_output(OCLTRACE("dump", ".")), "clEnqueueNDRangeKernel.*unfinished",
                       1);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "."), "kernels/name=sc_add/launches"), 3);
}

TEST_EACH(the_library_adds_no_flush_or_wait, 2)
{
    static const char pattern[] =
        " cl(Flush|Finish|WaitForEvents|Enqueue\\w+|ReleaseCommandQueue)$";
    use_fake_driver("log calls\nneeds_flush");
    int counts[2];
    for (int i = 0; i < 2; i++) {
        const char *directory = i ? "traced" : "bare";
        assert_status(RUN(.argv = ARGS(test_program("launches"), "5000"), .directory = directory,
                          .way = i ? WAY_PRELOAD + _i : WAY_BARE),
                      0);
        counts[i] = match_count(scratch_read(test_format("%s/calls", directory), NULL), pattern);
    }
    ck_assert_int_gt(counts[0], 5000);
    ck_assert_int_eq(counts[1], counts[0]);
}

/* Its functions from after OpenCL 1.2 are NULL, so a call of the library's own to one would crash.
 */
TEST_EACH(an_old_driver_is_timed, 2)
{
    use_fake_driver("platform Old\nversion \"OpenCL 1.0\"\ndevice Old");
    assert_status(RUN(.argv = ARGS(test_program("launches")), .way = WAY_PRELOAD + _i), 0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "."), "kernels/name=sc_add/timed"), 10);
}

TEST(the_library_needs_only_libc)
{
    const char *needs = spawn_output(RUN(.argv = ARGS("readelf", "--dynamic", test_library())));
    assert_matches(needs, "NEEDED.*\\[libc\\.so");
    assert_match_count(needs,
                       "NEEDED.*\\[(?!lib(c|dl|pthread|rt)\\.so|ld-linux|lib(a|ub|t)san\\.so)", 0);
}

TEST(the_library_exports_what_the_loaders_do)
{
    static const char *const names[] = {
#define CALL(name, ...) #name,
#include "common/api/core.def"
#undef CALL
        "clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"};
    const char *symbols =
        spawn_output(RUN(.argv = ARGS("nm", "-D", "--defined-only", test_library())));
    ck_assert_int_eq(CALL_CORE_COUNT, 134);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        assert_contains(symbols, test_format(" T %s\n", names[i]));
    assert_match_count(symbols, " T (?!dlsym$|dlclose$|__gmon_start__$)", G_N_ELEMENTS(names));
}

TEST(clinfo_prints_the_same_and_its_calls_are_the_same_by_both_ways_in)
{
    const char *dumps[2];
    struct outcome *bare = RUN(.argv = ARGS("clinfo", "--list"));
    for (int i = 0; i < 2; i++) {
        const char *trace = test_format("%d.oclt", i);
        assert_same_behaviour(
            bare, RUN(.argv = ARGS("clinfo", "--list"), .way = WAY_PRELOAD + i, .trace = trace));
        dumps[i] = spawn_output(OCLTRACE("dump", "--no-times", trace));
    }
    assert_contains(dumps[0], match_group(bare->out, "Device #0: (.*)$"));
    ck_assert_str_eq(dumps[0], dumps[1]);
}

TEST(the_example_matches_the_formula_when_traced)
{
    const char *output =
        spawn_output(RUN(.argv = ARGS(test_build_path("examples/montecarlo"), "--options=256"),
                         .way = WAY_PRELOAD));
    assert_contains(output, "Against Black-Scholes: passed");
    json_t *summary = OCLTRACE_JSON("summary", ".");
    ck_assert_int_eq(jq_int(summary, "kernels/name=price_options/timed"), 4);
    ck_assert_str_eq(jq_text(summary, "builds/0/options"),
                     match_group(output, "^Build options: (.*)$"));
}
