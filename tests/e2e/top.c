/* ocltrace top, in a pipe and in a real terminal. */
#include "support/harness.h"

#include <signal.h>

#define KERNEL_TIMES "kernel_time heavy 5ms\nkernel_time light 100us\n"
#define TMUX(...) RUN(.argv = ARGS("tmux", "-u", "-S", "tmux", "-f", "/dev/null", __VA_ARGS__))

static struct outcome *start_steady(const char *script, const char *rounds)
{
    use_fake_driver(script);
    return START(.argv = ARGS(test_program("steady"), rounds), .way = WAY_PRELOAD,
                 .trace = "t.oclt");
}

/* The terminal gives up by itself, so that a failed test leaves nothing running. */
static void open_terminal(const char *columns, const char *rows, const char *environment)
{
    g_autofree char *tmux = g_find_program_in_path("tmux");
    if (!tmux)
        test_skip("tmux is not installed");
    const char *top = test_format("%s timeout --foreground 60 '%s' top -i 50ms t.oclt; "
                                  "echo \"status $?\"; sleep 10",
                                  environment, test_tool());
    assert_status(TMUX("new-session", "-d", "-x", columns, "-y", rows, top), 0);
}

static const char *await_screen(const char *pattern)
{
    const char *screen = "";
    for (int tries = 0; tries < 1000 && !match_count(screen, pattern); tries++) {
        g_usleep(tries ? 20000 : 0);
        screen = spawn_output(TMUX("capture-pane", "-p"));
    }
    assert_matches(screen, pattern);
    return screen;
}

static void quit(void)
{
    TMUX("send-keys", "q");
    assert_lacks(await_screen("^status 0$"), "quits");
    TMUX("kill-server");
}

TEST(totals_are_those_of_the_summary)
{
    assert_status(spawn_finish(start_steady(KERNEL_TIMES, "10")), 0);
    json_t *top = OCLTRACE_JSON("top", "t.oclt"), *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(top, "running"), 0);
    ck_assert_int_eq(jq_int(top, "calls"), jq_sum(summary, "calls", "count"));
    ck_assert_str_eq(jq_text(top, "kernels/0/name"), "heavy");
    ck_assert_int_eq(jq_int(top, "kernels/0/total_ns"), 10 * 5000000);
    ck_assert_int_eq(jq_int(top, "kernels/name=light/count"), 30);
    ck_assert_int_eq(jq_int(top, "transfers/name=device-to-host/bytes"), (1 + 10) * 4);
    ck_assert_int_eq(jq_int(top, "devices/0/in_flight"), 0);
    ck_assert_int_gt(jq_int(top, "devices/0/busy_ns"), 0);
    ck_assert_int_le(jq_int(top, "devices/0/busy_ns"), jq_int(top, "devices/0/window_ns"));
    assert_matches(spawn_output(OCLTRACE("top", "t.oclt")), "^heavy +\\S+ +5.00 ms +10 +50.0 ms$");
}

TEST(also_where_calls_were_dropped)
{
    use_fake_driver("kernel_time midday 30us\n");
    for (int i = 0; i < 2; i++)
        assert_status(RUN(.way = WAY_PRELOAD, .trace = test_format("%d.oclt", i),
                          .env = ARGS("SOAK_MISUSE=1", "OCLTRACE_RING=1",
                                      i ? "OCLTRACE_MAX_SIZE=64M" : "OCLTRACE_MAX_SIZE=512K"),
                          .argv = ARGS(test_program("soak"), "1", i ? "500" : "600000", "1", "1")),
                      0);
    json_t *top = OCLTRACE_JSON("top", "."), *summary = OCLTRACE_JSON("summary", ".");
    ck_assert_ptr_nonnull(jq_find(top, "warnings/id=ring"));
    ck_assert_int_eq(jq_int(top, "errors"), jq_sum(summary, "calls", "errors"));
    ck_assert_int_eq(jq_sum(top, "kernels", "count"), jq_sum(summary, "kernels", "launches"));
    ck_assert_int_eq(jq_sum(top, "kernels", "total_ns"), jq_sum(summary, "kernels", "total_ns"));
    ck_assert_int_eq(jq_sum(top, "transfers", "bytes"), jq_sum(summary, "transfers", "bytes"));
}

TEST(the_window_of_a_finished_trace_does_not_depend_on_the_readers_clock)
{
    json_t *top = OCLTRACE_JSON("top", test_source_path("tests/data/version1.oclt"));
    ck_assert_int_eq(jq_int(top, "window_ns"), 2007829939);
}

TEST(it_follows_a_program_to_its_end)
{
    struct outcome *program = start_steady(KERNEL_TIMES, "-1");
    spawn_await_output(program, "under way");
    open_terminal("100", "24", "");
    const char *screen = await_screen("^heavy +[0-9]+ +5.00 ms");
    assert_matches(screen, "^steady: running");
    assert_matches(screen, "^0.0 +Fake GPU +\\S+% +[#.]{20} ");
    assert_matches(screen, "^device-to-host ");
    await_screen(test_format("^heavy .* ms +(?!%s )[0-9,]+ ",
                             match_group(screen, "^heavy .* ms +([0-9,]+) ")));

    scratch_write("stop", "");
    assert_status(spawn_finish(program), 0);
    json_int_t launches = jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/name=heavy/launches");
    const char *shown = match_group(await_screen("not running"), "^heavy .*? ms +([0-9,]+) ");
    ck_assert_int_eq(
        strtol(test_keep(g_strjoinv("", test_keep(g_strsplit(shown, ",", -1)))), NULL, 10),
        launches);
    quit();
}

TEST(it_names_a_stuck_call_and_where_the_program_died)
{
    struct outcome *program = start_steady("hang clEnqueueReadBuffer when 3", "2");
    spawn_await_output(program, "hanging");
    open_terminal("100", "24", "");
    await_screen("^! Thread 1 of process [0-9]+ has been in clEnqueueReadBuffer for \\S+ s\\.$");
    kill(program->pid, SIGKILL);
    spawn_finish(program);
    await_screen("^! Thread 1 of process [0-9]+ was last seen in clEnqueueReadBuffer\\.$");
    quit();
}

TEST(it_fits_a_small_screen_and_keeps_names_as_text)
{
    spawn_finish(start_steady(
        "platform P\ndevice \"\x1b[2Jévil 漢字 with a name that is far too long\"\n" KERNEL_TIMES,
        "2"));
    open_terminal("100", "24", "");
    assert_contains(await_screen("^light "), "\\x1b[2Jévil 漢字 with a name that is far too long");
    TMUX("resize-window", "-x", "64", "-y", "13");
    const char *screen = await_screen("^0.0 .*\\.\\.\\. ");
    assert_matches(screen, "^device-to-.* 12 B +3.00 us$");
    assert_matches(screen, "^and 2 more\n.*quits");
    assert_matches(screen, "^0.0 +\\\\x1b.*\\.\\.\\. .* 0$");
    assert_matches(screen, "^heavy ");
    TMUX("send-keys", "Space");
    await_screen("^Paused");
    quit();
}

TEST(bad_usage_is_explained)
{
    spawn_finish(start_steady("", "1"));
    struct outcome *refused = OCLTRACE("top", "-i", "1ms", "t.oclt");
    assert_status(refused, 2);
    assert_contains(refused->err, "from 50ms to 60s");
    open_terminal("100", "24", "TERM=no-such-terminal");
    assert_contains(await_screen("^status 2$"), "--once");
    TMUX("kill-server");
}
