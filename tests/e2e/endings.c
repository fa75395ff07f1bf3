/* Hangs and crashes, on real drivers where those can show them. A hang takes seconds to count as
 * one, so each test runs its programs side by side. */
#include "support/harness.h"

#include <signal.h>
#include <sys/wait.h>

#define DEADLOCK "1800" /* milliseconds that are well over the limit for each kind of hang */
#define LONG_RUN "3500"

static struct outcome *start(const char *mode, const char *milliseconds)
{
    return START(.way = WAY_RUN, .trace = test_format("%s.oclt", mode),
                 .argv = ARGS(test_program("sick"), mode, milliseconds));
}

static json_t *findings_of(const char *trace, int status)
{
    struct outcome *check = OCLTRACE("check", "--json", trace);
    assert_status(check, status);
    return jq_get(jq_parse(check->out), "findings");
}

/* Requires one story of every command, and returns the findings. */
static json_t *assert_story(const char *trace, const char *bound, const char *pattern)
{
    json_t *summary = OCLTRACE_JSON("summary", trace), *findings = findings_of(trace, 1);
    const char *message = jq_text(summary, "verdict/message");
    assert_matches(message, pattern);
    assert_lacks(message, "Bound by");
    ck_assert_str_eq(jq_text(summary, "verdict/bound"), bound);
    ck_assert_str_eq(jq_text(findings, "0/id"), *bound == 's' ? "hang" : "crash");
    assert_matches(jq_text(findings, "0/message"), pattern);
    assert_matches(jq_text(OCLTRACE_JSON("top", trace), "verdict/message"), pattern);
    assert_contains(spawn_output(OCLTRACE("report", "-o", "-", trace)), "What went wrong");
    return findings;
}

static json_t *finish_sick(struct outcome *run, const char *mode, const char *bound,
                           const char *pattern)
{
    const char *trace = test_format("%s.oclt", mode);
    spawn_finish(run);
    assert_matches(
        run->err,
        test_format("\\A(ocltrace: using .*\\n)*.*%s.*\\n.*: ocltrace check %s$", pattern, trace));
    assert_lacks(run->err, "Bound by");
    return assert_story(trace, bound, pattern);
}

static json_t *assert_healthy(const char *trace)
{
    assert_contains(jq_text(OCLTRACE_JSON("summary", trace), "verdict/message"), "Bound by");
    return findings_of(trace, 0);
}

TEST(a_hang_is_traced_to_its_root)
{
    struct outcome *gated = start("user_event", DEADLOCK), *endless = start("endless", LONG_RUN);
    struct outcome *forgetful = start("forgetful_callback", DEADLOCK);
    struct outcome *locking = start("locking_callback", LONG_RUN);
    struct outcome *forked = start("forked", LONG_RUN);

    json_t *findings =
        finish_sick(gated, "user_event", "stuck",
                    "Stuck for \\S+ s in clFinish, behind `consume`, behind `produce`, "
                    "behind event#\\d+, a user event that was never set\\.");
    assert_matches(jq_text(findings, "0/evidence"),
                   "clFinish\\(queue#2\\)\\nconsume on queue#2 .*\\nproduce on queue#1 ");
    finish_sick(forgetful, "forgetful_callback", "stuck",
                "behind `consume`, behind event#\\d+, .* The callback of `produce` was due");
    finish_sick(locking, "locking_callback", "stuck", "The callback of `produce` has not returned");
    finish_sick(endless, "endless", "stuck",
                "in clEnqueueReadBuffer, behind `consume`, behind `median`\\. `median` has been "
                "running for \\S+ s");
    assert_matches(spawn_output(OCLTRACE("dump", "endless.oclt")),
                   "clEnqueueReadBuffer\\(queue#1, buffer#1, CL_TRUE, 0, 4, .*\\) <unfinished>");
    findings = finish_sick(forked, "forked", "stuck", "forked after its parent used OpenCL");
    ck_assert_str_eq(jq_text(findings, "id=forked-after-init/severity"), "fault");
}

TEST(one_thread_can_hang_while_another_works)
{
    g_setenv("POCL_MAX_PTHREAD_COUNT", "2", TRUE);
    struct outcome *waiting = start("straggler", LONG_RUN), *gated = start("abandoned", "0");
    struct outcome *polling = start("polling_straggler", LONG_RUN);
    struct outcome *ring = START(.way = WAY_PRELOAD, .trace = "ring.oclt",
                                 .env = ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=512K"),
                                 .argv = ARGS(test_program("sick"), "dropped_straggler", LONG_RUN));
    spawn_await_output(gated, "ready");
    while (OCLTRACE("check", "abandoned.oclt")->status != 1)
        g_usleep(200000);
    kill(gated->pid, SIGINT);
    finish_sick(gated, "abandoned", "stuck", "released without being set\\. This is thread 1,");
    finish_sick(waiting, "straggler", "stuck",
                "in clFinish, behind `median`\\. .* took at most .* This is thread 1,");
    finish_sick(polling, "polling_straggler", "stuck", "polling .* `median`.* This is thread 1,");
    spawn_finish(ring);
    ck_assert_ptr_nonnull(jq_find(OCLTRACE_JSON("top", "ring.oclt"), "warnings/id=ring"));
    assert_story("ring.oclt", "stuck", "behind `median`.* This is thread 1,");
}

TEST(a_live_hang_is_told_too)
{
    struct outcome *run = start("user_event", "0");
    spawn_await_output(run, "ready");
    while (OCLTRACE("check", "user_event.oclt")->status != 1)
        g_usleep(200000);
    assert_story("user_event.oclt", "stuck", "a user event that has not been set");
    kill(run->pid, SIGINT);
    finish_sick(run, "user_event", "stuck", "a user event that was never set");
}

/* A shell collects the news of a stop, which takes the signal's number out of /proc. */
TEST(a_stopped_process_is_not_stuck)
{
    struct outcome *program = START(.way = WAY_PRELOAD, .trace = "t.oclt",
                                    .argv = ARGS(test_program("sick"), "stopped", "0"));
    waitpid(program->pid, NULL, WUNTRACED);
    g_usleep(1200000);
    assert_contains(OCLTRACE("top", "t.oclt")->out, "sick: stopped.");
    kill(program->pid, SIGKILL);
    spawn_finish(program);
    assert_healthy("t.oclt");
}

TEST(a_process_in_a_container_has_not_ended)
{
    if (RUN(.argv = ARGS("unshare", "-rpf", "--mount-proc", "true"))->status != 0)
        test_skip("this user cannot make a PID namespace");
    struct outcome *program = START(.way = WAY_PRELOAD, .trace = "t.oclt",
                                    .argv = ARGS("unshare", "-rpf", "--mount-proc", "--kill-child",
                                                 test_program("sick"), "patient", "0"));
    spawn_await_output(program, "ready");
    while (!strstr(OCLTRACE("dump", "t.oclt")->out, "clFinish(queue#1) <unfinished>"))
        g_usleep(20000);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("top", "t.oclt"), "running"), 1);
    ck_assert_ptr_null(jq_find(findings_of("t.oclt", 0), "id=unfinished-call"));
    kill(program->pid, SIGKILL);
    spawn_finish(program);
}

TEST(a_poll_needs_a_flush)
{
    use_rusticl();
    json_t *findings =
        finish_sick(start("unflushed", DEADLOCK), "unflushed", "stuck",
                    "polling .* queue#1, so `produce` need never start: call clFlush");
    assert_contains(jq_text(findings, "id=unflushed-poll/fix"), "clFlush");
}

TEST(so_does_a_wait_for_a_callback)
{
    use_rusticl();
    finish_sick(start("unflushed_callback", DEADLOCK), "unflushed_callback", "stuck",
                "nothing has flushed queue#1, so that command need never start");
}

TEST(a_driver_can_hang_in_a_call_that_does_not_wait)
{
    use_fake_driver("delay clSetUserEventStatus 60s");
    finish_sick(start("set_event", LONG_RUN), "set_event", "stuck",
                "in clSetUserEventStatus\\. The driver has not returned");
}

TEST(a_crash_names_what_was_released_twice)
{
    use_fake_driver("crash clReleaseMemObject when 2");
    finish_sick(start("release_twice", "0"), "release_twice", "crashed",
                "clReleaseMemObject was given buffer#1, which had already been released");
}

TEST(a_crash_names_memory_that_was_freed_in_use)
{
    assert_contains(spawn_finish(start("free_svm", "0"))->err,
                    "clSVMFree had freed svm#1 without waiting for `produce`");
    assert_lacks(spawn_finish(start("free_svm", "1"))->err, "had freed");
}

TEST(also_if_the_free_had_not_returned)
{
    use_fake_driver("crash clSVMFree");
    assert_contains(spawn_finish(start("free_svm", "0"))->err, "clSVMFree had freed svm#1");
}

TEST(an_interrupted_program_is_not_stuck)
{
    struct outcome *patient = start("patient", DEADLOCK), *pool = start("pool", DEADLOCK);
    struct outcome *idle = start("idle_service", DEADLOCK);
    use_fake_driver("kernel_time produce 60s");
    struct outcome *slow = start("long_kernel", LONG_RUN);
    spawn_await_output(slow, "ready");
    use_fake_driver("kernel_time produce 20ms");
    spawn_finish(start("backlog", LONG_RUN));
    assert_contains(jq_text(assert_healthy("backlog.oclt"), "id=unfinished-call/fix"), "signal 14");
    spawn_finish(patient);
    assert_healthy("patient.oclt");
    spawn_finish(idle);
    assert_contains(jq_text(assert_healthy("idle_service.oclt"), "id=unfinished-call/evidence"),
                    "a user event");
    spawn_finish(slow);
    assert_healthy("long_kernel.oclt");
    spawn_finish(pool);
    ck_assert_ptr_null(jq_find(assert_healthy("pool.oclt"), "id=leak"));
}

TEST(a_killed_run_shows_what_grew)
{
    g_setenv("OCLTRACE_STACKS", "1", TRUE);
    spawn_finish(start("leak", "1000"));
    json_t *findings = assert_healthy("leak.oclt");
    assert_matches(jq_text(findings, "id=leak/message"),
                   "buffers from clCreateBuffer piled up, at about [\\d,]+ \\(.*B\\) a second");
    assert_contains(jq_text(findings, "id=leak/evidence"), "rig_new_counter");
}

TEST(so_does_a_live_one_that_has_dropped_calls)
{
    use_fake_driver("");
    struct outcome *program = START(.way = WAY_PRELOAD, .trace = "t.oclt",
                                    .env = ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=512K"),
                                    .argv = ARGS(test_program("sick"), "dropped_leak", "0"));
    spawn_await_output(program, "ready");
    const char *text = "";
    for (int i = 0; i < 300 && !(strstr(text, "piled up") && strstr(text, "no longer has")); i++) {
        g_usleep(100000);
        text = OCLTRACE("check", "t.oclt")->out;
    }
    kill(program->pid, SIGKILL);
    spawn_finish(program);
    assert_matches(text, "(?s)from clCreateBuffer piled up.*no longer has");
}

TEST_EACH(a_crash_has_its_signal_and_its_kernel, 2)
{
    if (_i)
        g_setenv("OCLTRACE_FINISH", "1", TRUE);
    struct outcome *run = spawn_finish(start("crash", "0"));
    assert_contains(run->err, "while `fft` ran.\nThe evidence: ocltrace check crash.oclt\n");
    assert_story("crash.oclt", "crashed", "signal 11 .* while `fft` ran");
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "crash.oclt"), "processes/0/signal"), SIGSEGV);
}

TEST_EACH(a_crash_names_a_buffer_that_was_null, 2)
{
    if (_i)
        use_fake_nvidia("kernel_error -9999\nfail clFinish -36");
    finish_sick(start("null_buffer", _i ? "1" : "0"), "null_buffer", "crashed",
                "`blur` was given NULL for argument 3, `global int \\*out`\\.");
}

TEST(also_without_the_parameters)
{
    finish_sick(start("null_later", "0"), "null_later", "crashed",
                "`blur` was given NULL for argument 0, where an earlier launch had a buffer");
}

TEST(a_driver_that_calls_back_late_gives_only_candidates)
{
    use_fake_driver("platform \"Portable Computing Language\"\n"
                    "device cpu\ntype cpu\ndriver_version 7.1\nkernel_time 10s\ncrash clFinish");
    finish_sick(start("three_kernels", "0"), "three_kernels", "crashed",
                "candidates are `produce`, `fft` and `consume`");
}

TEST(an_abort_inside_a_launch_blames_no_kernel)
{
    use_fake_driver("platform \"Portable Computing Language\"\n"
                    "device cpu\ntype cpu\ndriver_version 3.1\nabort clEnqueueNDRangeKernel");
    spawn_finish(start("three_kernels", "0"));
    json_t *findings = assert_story("three_kernels.oclt", "crashed",
                                    "signal 6 \\(Aborted\\) in clEnqueueNDRangeKernel\\.");
    assert_contains(jq_text(findings, "0/fix"), "prints why it aborts");
}

TEST_EACH(only_an_abort_beside_a_kernel_points_to_the_programs_output, 2)
{
    bool is_abort = _i;
    use_fake_driver(g_strconcat("platform \"Portable Computing Language\"\n"
                                "device cpu\ntype cpu\ndriver_version 3.1\nkernel_time 10s\n",
                                is_abort ? "abort" : "crash", " clFinish", NULL));
    spawn_finish(start("three_kernels", "0"));
    assert_story("three_kernels.oclt", "crashed",
                 is_abort ? "in clFinish, with `produce` unfinished" : "while `produce` ran");
    const char *report = OCLTRACE("check", "three_kernels.oclt")->out;
    ck_assert_int_eq(strstr(report, "prints why it aborts") != NULL, is_abort);
    ck_assert_int_eq(strstr(report, "The usual cause") != NULL, !is_abort);
}

TEST(a_crash_of_the_host_blames_no_kernel)
{
    finish_sick(start("host_crash", "0"), "host_crash", "crashed",
                "signal 6 \\(Aborted\\) outside any OpenCL call\\.");
}

TEST(a_crash_on_nvidia_names_the_kernel_that_had_started)
{
    use_fake_nvidia("fail run_kernel -9999 when 84");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS("OCLTRACE_TIMING=inside"),
        .argv = ARGS(test_program("copied"), "faulting"));
    assert_story("t.oclt", "crashed", "on the device while `lasting` ran");
}

TEST(or_else_the_candidates_and_the_command_that_settles_it)
{
    use_fake_nvidia("kernel_error -9999\nfail clFinish -36");
    json_t *findings =
        finish_sick(start("three_kernels", "0"), "three_kernels", "crashed",
                    "clFinish failed .* candidates are `produce`, `fft` and `consume`");
    assert_matches(jq_text(findings, "0/command"), "^ocltrace run .*--finish .*three_kernels 0$");
}

TEST_EACH(a_driver_that_spins_is_noted, 2)
{
    use_fake_driver(_i ? "spin clFinish 1s" : "delay clFinish 1s");
    spawn_finish(start("three_kernels", "0"));
    json_t *findings = findings_of("three_kernels.oclt", 0);
    ck_assert_int_gt(jq_int(OCLTRACE_JSON("summary", "three_kernels.oclt"), "processes/0/cpu_ns"),
                     _i ? 500000000 : 0);
    if (_i)
        assert_contains(jq_text(findings, "id=spinning-wait/message"), "spins in clFinish");
    else
        ck_assert_ptr_null(jq_find(findings, "id=spinning-wait"));
}
