/* Ends of a run that are easy to misread, on PoCL. A verdict claims no more than the trace shows.
 */
#include "support/harness.h"

#include <signal.h>
#include <sys/utsname.h>

static struct outcome *start(const char *trace, const char *mode, const char *number)
{
    return START(.way = WAY_RUN, .trace = trace,
                 .argv = ARGS(test_program("partings"), mode, number));
}

static json_t *findings_of(const char *trace, int status)
{
    struct outcome *check = OCLTRACE("check", "--json", trace);
    assert_status(check, status);
    return jq_get(jq_parse(check->out), "findings");
}

TEST(a_kernel_that_cannot_be_linked_is_not_said_to_have_run)
{
    struct outcome *run = spawn_finish(start("t.oclt", "unlinkable", "0"));
    assert_status(run, 128 + SIGABRT);
    assert_contains(run->err, "`square` may never have started");
    json_t *findings = findings_of("t.oclt", 1);
    assert_lacks(jq_text(findings, "id=crash/message"), " ran");
    assert_contains(jq_text(findings, "id=crash/fix"), "read the program's last output");
}

TEST_EACH(only_a_new_work_group_size_is_compiled_again, 2)
{
    spawn_finish(start("t.oclt", "abort_beside", _i ? "2" : "1"));
    const char *message = jq_text(findings_of("t.oclt", 1), "id=crash/message");
    assert_contains(message, "(Aborted) in clFinish, with `grind` unfinished.");
    ck_assert_int_eq(strstr(message, "may never have started") != NULL, _i);
}

/* The second has been timed, but with one work-item. */
TEST(a_kernel_that_may_be_slow_is_no_fault_until_someone_gives_up)
{
    static const char *const traces[] = {"first.oclt", "larger.oclt"};
    g_setenv("POCL_MAX_PTHREAD_COUNT", "1", TRUE);
    struct outcome *runs[] = {start(traces[0], "slow", "0"), start(traces[1], "slow", "1")};
    const char *story =
        "^Slow or stuck .* `grind` has been running for .* endless or only slow\\.$";
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        spawn_await_output(runs[i], "ready");
        json_t *hang;
        while (!(hang = jq_find(findings_of(traces[i], 0), "id=hang")))
            g_usleep(300000);
        ck_assert_str_eq(jq_text(hang, "severity"), "warning");
        assert_matches(jq_text(hang, "message"), story);
        kill(runs[i]->pid, SIGINT);
        assert_matches(spawn_finish(runs[i])->err, story);
        assert_matches(jq_text(findings_of(traces[i], 1), "id=hang/message"), story);
    }
}

static void require_exit_statuses(void)
{
    struct utsname system;
    if (uname(&system) != 0 || strverscmp(system.release, "5.17") < 0)
        test_skip("this Linux does not give a process's status of 0");
}

TEST_EACH(an_end_by_underscore_exit_is_no_crash, 2)
{
    require_exit_statuses();
    const char *status = _i ? "7" : "0";
    spawn_finish(start("t.oclt", "quit", status));
    const char *fate = test_format("ended with status %s and ran no exit handlers", status);
    assert_contains(jq_text(findings_of("t.oclt", 0), "id=unfinished-call/fix"), fate);
    assert_contains(spawn_output(OCLTRACE("dump", "t.oclt")), fate);
    assert_contains(spawn_output(OCLTRACE("report", "-o", "-", "t.oclt")), fate);
}

TEST(nor_is_a_worker_stuck_that_it_leaves_waiting)
{
    require_exit_statuses();
    spawn_finish(start("t.oclt", "quit_after_pause", "1500"));
    ck_assert_ptr_null(jq_find(findings_of("t.oclt", 0), "id=hang"));
}

/* The second time, it is not the first thread that calls exec. */
TEST_EACH(the_end_of_the_program_after_an_exec_is_not_this_ones, 2)
{
    struct outcome *run = START(.way = WAY_PRELOAD, .trace = "t.oclt",
                                .argv = ARGS(test_program("partings"), "replace", _i ? "1" : "0"));
    spawn_await_output(run, "replaced");
    while (!strstr(spawn_output(OCLTRACE("dump", "t.oclt")), "--- replaced by exec ---"))
        g_usleep(50000);
    kill(run->pid, SIGSEGV);
    assert_status(spawn_finish(run), 128 + SIGSEGV);
    assert_contains(jq_text(findings_of("t.oclt", 0), "id=unfinished-call/fix"),
                    "It was replaced by exec.");
    assert_lacks(spawn_output(OCLTRACE("summary", "t.oclt")), "crashed");
}

/* There the writer's parent keeps the program's old memory, and the spool with it. */
TEST(an_exec_of_process_1_is_seen_too)
{
    if (RUN(.argv = ARGS("unshare", "-rpf", "--mount-proc", "true"))->status != 0)
        test_skip("this user cannot make a PID namespace");
    struct outcome *run = START(.way = WAY_PRELOAD, .trace = "t.oclt",
                                .argv = ARGS("unshare", "-rpf", "--mount-proc", "--kill-child",
                                             test_program("partings"), "replace", "0"));
    spawn_await_output(run, "replaced");
    while (!strstr(spawn_output(OCLTRACE("dump", "t.oclt")), "--- replaced by exec ---"))
        g_usleep(50000);
    kill(run->pid, SIGKILL);
    spawn_finish(run);
    assert_contains(jq_text(findings_of("t.oclt", 0), "id=unfinished-call/fix"),
                    "replaced by exec");
}

TEST(a_thread_that_is_left_behind_a_user_event_gets_a_warning)
{
    static const char *const modes[] = {"forgotten", "forgotten_until_killed", "resting",
                                        "set_late"};
    struct outcome *runs[G_N_ELEMENTS(modes)];
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        runs[i] = start(test_format("%s.oclt", modes[i]), modes[i], "1500");
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++) {
        spawn_finish(runs[i]);
        json_t *found = jq_find(findings_of(test_format("%s.oclt", modes[i]), 0), "id=unset-event");
        ck_assert_msg(!found == !g_str_has_prefix(modes[i], "forgotten"), "wrong for %s", modes[i]);
        if (found)
            assert_matches(jq_text(found, "message"),
                           "thread 2 had waited .* in clFinish, behind `sc_add`, behind event#1, a "
                           "user event that was never set");
    }
}
