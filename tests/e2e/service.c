/* Watching a program that runs for long: audit --last, what top says it holds, and its metrics. */
#include "support/harness.h"

#include <signal.h>

#define GPU_AND_CPU "platform P\ndevice Fast\nkernel_time 2ms\ndevice Slow\ntype cpu\n"
#define SERVE(...) start(ARGS(test_program("service"), __VA_ARGS__))
#define EXPECT(selector, last) \
    OCLTRACE("audit", "--no-probe", "--expect", selector, "--last", last, "t.oclt")

static struct outcome *start(const char *const *argv)
{
    return START(.argv = argv, .way = WAY_PRELOAD, .trace = "t.oclt");
}

static void stop(struct outcome *service)
{
    scratch_write("stop", "");
    assert_status(spawn_finish(service), 0);
}

/* The parser of Prometheus's own client holds the text to both formats. */
static const char *metrics(void)
{
    const char *text = spawn_output(OCLTRACE("export", "--format", "openmetrics", "t.oclt"));
    static const char parse[] =
        "import sys, prometheus_client.parser as old, prometheus_client.openmetrics.parser as new\n"
        "text = sys.stdin.read()\n"
        "for parser in old, new: list(parser.text_string_to_metric_families(text))\n";
    assert_status(RUN(.argv = ARGS("/usr/bin/python3", "-X", "utf8", "-c", parse), .input = text),
                  0);
    return text;
}

TEST(only_the_newest_stretch_is_judged)
{
    use_fake_driver(GPU_AND_CPU);
    assert_status(spawn_finish(SERVE("rest", "second")), 0);
    assert_contains(spawn_output(EXPECT("cpu", "500ms")),
                    "last 500 ms before the program exited ran on \"cpu\"");
    assert_status(EXPECT("gpu", "500ms"), 1);
    struct outcome *longer = EXPECT("cpu", "5m");
    assert_status(longer, 1);
    assert_contains(longer->err, "service ran kernels on the GPU \"Fast\" (0.0) in the last ");
    assert_status(OCLTRACE("audit", "--last", "5m", "t.oclt"), 2);
    assert_status(EXPECT("cpu", "0s"), 2);
}

TEST(a_working_service_passes_until_it_is_killed)
{
    use_fake_driver(GPU_AND_CPU);
    struct outcome *service = SERVE("work");
    spawn_await_output(service, "waiting");
    assert_status(EXPECT("gpu", "1m"), 0);
    assert_status(EXPECT("cpu", "1m"), 1);
    kill(service->pid, SIGKILL);
    spawn_finish(service);
    g_usleep(300000);
    assert_status(EXPECT("gpu", "200ms"), 1);
}

TEST_EACH(a_stretch_with_no_work_does_not_pass, 2)
{
    if (_i)
        use_fake_driver("");
    struct outcome *service = SERVE("rest", "idle");
    spawn_await_output(service, "waiting");
    assert_status(EXPECT("0.0", "5m"), 0);
    struct outcome *live = EXPECT("0.0", "500ms");
    assert_status(live, 1);
    assert_contains(live->err, "no kernel was launched in the last 500 ms");
    stop(service);
    assert_status(EXPECT("0.0", "500ms"), 1);
}

static void assert_holdings(void)
{
    json_t *top = OCLTRACE_JSON("top", "t.oclt");
    ck_assert_int_eq(jq_int(top, "objects/buffer"), 2);
    ck_assert_int_eq(jq_int(top, "objects/event"), 3);
    ck_assert_int_eq(jq_int(top, "memory_bytes"), 8);
    assert_matches(spawn_output(OCLTRACE("top", "t.oclt")),
                   "^It holds 1 context, 1 queue, 2 buffers, 1 program, 1 kernel, 3 events\\.$");
    assert_contains(metrics(), "\nocltrace_objects{type=\"buffer\"} 2\n");
}

TEST(live_objects_are_counted)
{
    struct outcome *service = SERVE("100", "idle");
    spawn_await_output(service, "waiting");
    assert_holdings();
    assert_contains(metrics(), "\nocltrace_running_processes 1\n");
    stop(service);
    assert_lacks(spawn_output(OCLTRACE("top", "t.oclt")), "holds");
    assert_contains(metrics(), "\nocltrace_objects{type=\"buffer\"} 0\n");
}

TEST(all_stays_exact_when_calls_are_dropped)
{
    use_fake_driver("kernel_time 100ns");
    g_setenv("OCLTRACE_MAX_SIZE", "1M", TRUE);
    struct outcome *service = SERVE("60000", "idle");
    spawn_await_output(service, "waiting");
    assert_holdings();
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("top", "t.oclt"), "calls"),
                     jq_sum(OCLTRACE_JSON("summary", "t.oclt"), "calls", "count"));
    json_t *kernel = jq_get(OCLTRACE_JSON("top", "t.oclt"), "kernels/name=sc_add");
    ck_assert_int_eq(jq_int(kernel, "count"), 60003);
    ck_assert_int_eq(jq_int(kernel, "total_ns"), 6000300);
    const char *text = metrics();
    assert_contains(text, "\nocltrace_warning{id=\"ring\"} 1\n");
    assert_matches(text, "^ocltrace_kernel_launches_total.* 60003$");
    assert_matches(text, "^ocltrace_kernel_duration_seconds_sum.* 0.006000300$");
    assert_status(EXPECT("gpu", "5m"), 0);
    g_usleep(100000);
    assert_status(EXPECT("gpu", "100ms"), 1);
    stop(service);
}

TEST(objects_are_not_counted_from_some_of_the_calls)
{
    use_fake_driver("");
    g_setenv("OCLTRACE_CLASSES", "launch,memory", TRUE);
    struct outcome *service = SERVE("idle");
    spawn_await_output(service, "waiting");
    ck_assert(json_is_null(jq_get(OCLTRACE_JSON("top", "t.oclt"), "objects")));
    assert_contains(metrics(), "\nocltrace_warning{id=\"classes\"} 1\n");
    stop(service);
}

TEST(metrics_have_the_runs_figures)
{
    use_fake_driver(GPU_AND_CPU);
    assert_status(spawn_finish(SERVE("7", "second")), 0);
    const char *text = metrics();
    const char *labels = test_format("device=\"0.0\",host=\"%s\"", g_get_host_name());
    assert_contains(text, test_format("launches_total{kernel=\"sc_add\",%s} 10\n", labels));
    assert_contains(text, test_format("seconds_sum{kernel=\"sc_add\",%s} 0.020000000\n", labels));
    assert_contains(text, test_format("%s,quantile=\"0.5\"} 0.002000000\n", labels));
    assert_matches(text, "launches_total{kernel=\"elsewhere\",device=\"0.1\".* 1$");
    assert_contains(text, "\nocltrace_calls_total{function=\"clReleaseMemObject\"} 7\n");
    assert_contains(text, "\nocltrace_builds_total 2\n");
    assert_status(OCLTRACE("export", "-o", "m.prom", "t.oclt"), 0);
    ck_assert_str_eq(scratch_read("m.prom", NULL), text);
    assert_status(OCLTRACE("export", "-o", "m.prom", "--from", "1s", "t.oclt"), 2);
}

TEST(names_in_metrics_stay_text)
{
    use_fake_driver("platform P\ndevice a\"}\\n\x1b\xff\n");
    assert_status(spawn_finish(SERVE("1")), 0);
    assert_contains(metrics(), "{name=\"a\\\"}\\\\\\\\n\\\\x1b\\\\xff\",");
}
