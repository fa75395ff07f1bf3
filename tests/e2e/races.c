/* The races that `check` finds, and their correct neighbours. tests/programs/racing.c explains the
 * scripts. The rules read only the calls, so most cases can use the quick fake driver. */
#include "support/harness.h"

struct race {
    const char *script, *severity; /* "" for no finding at all */
};

static json_t *assert_severity(const char *id, const char *severity, const char *const *argv)
{
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = argv), 0);
    struct outcome *check = OCLTRACE("check", "--json", "--all", "t.oclt");
    json_t *finding = jq_find(jq_parse(check->out), "findings/id=%s", id);
    ck_assert_msg(g_str_equal(finding ? jq_text(finding, "severity") : "", severity), "%s",
                  check->out);
    assert_status(check, g_str_equal(severity, "fault"));
    return finding;
}

static const struct race commands[] = {
    {"write,a read,b", "fault"},
    {"write,o write,o,hi", "fault"},
    {"write,a,lo read,b,hi", ""},
    {"read,a read,b", ""},
    {"write,a,sub1 read,b,hi", "fault"},
    {"fill,a map,b", "fault"},
    {"fill,a read,b,hi", "fault"},
    {"fill,a,lo read,b,hi", ""},
    {"fill,a read,a", ""},
    {"fill,a after read,b", ""},
    {"fill,a vendor,a read,b", ""},
    {"fill,a finish,a read,b", ""},
    {"fill,a finish,b read,b", "fault"},
    {"fill,o look,o", "fault"},
    {"fill,o barrier,o look,o", ""},
    {"look,a write,b", "fault"},
    {"look,a look,b read,o", ""},
    {"peek,a peek,b read,o", ""},
    {"bump,a bump,b", "fault"},
    {"bump,a,lo bump,b,hi", ""},
    {"fill,a,sub0 fill,b,sub1", ""},
    {"count,a count,b", ""},
    {"count,a read,b", "fault"},
    {"shift,a read,b", "fault"},
    {"shift,a,lo shift,b,hi", "note"},
    {"shift,a,lo read,b,hi", "note"},
    {"shift,a shift,b", "warning"},
    {"hide,a read,b", "warning"},
    {"option,a read,b", "warning"},
    {"Look,a read,b", "warning"},
    {"Look,a Look,b", "note"},
};

TEST_EACH(commands_race_only_where_the_calls_prove_it, G_N_ELEMENTS(commands))
{
    use_fake_driver("");
    assert_severity("unordered-access", commands[_i].severity,
                    ARGS(test_program("racing"), commands[_i].script));
}

TEST(a_race_on_a_real_driver_shows_both_commands)
{
    json_t *finding = assert_severity("unordered-access", "fault",
                                      ARGS(test_program("racing"), "fill,a read,b,hi"));
    assert_matches(jq_text(finding, "evidence"),
                   "fill on queue#1 writes buffer#2 \\(argument 0\\), within bytes 0 to 8191\\n"
                   ".*clEnqueueReadBuffer on queue#2 reads buffer#2, within bytes 4096 to 8191");
}

TEST(a_callback_gives_order_even_if_it_runs_at_once)
{
    assert_severity("unordered-access", "", ARGS(test_program("racing"), "write,a callback,b"));
}

TEST(a_trace_without_the_waits_shows_no_race)
{
    use_fake_driver("");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS("OCLTRACE_CLASSES=transfer,memory"),
        .argv = ARGS(test_program("racing"), "write,a finish,a read,b"));
    struct outcome *check = OCLTRACE("check", "--allow-partial", "t.oclt");
    assert_status(check, 0);
    assert_contains(check->out, "Races between commands are not judged");
}

static const struct race threads[] = {
    {"1a 2b 1! 2!", "fault"}, {"1a 2b 2! 1!", "fault"}, {"1a 1! 2b 2! 1a 1!", ""},
    {"1a 2a 1! 2!", ""},      {"1a 2! 2b 1!", ""},      {"1a 2b 2! 1a 1!", ""},
    {"1a 2b 1!", "warning"},
};

TEST_EACH(a_launch_with_the_argument_of_another_thread, G_N_ELEMENTS(threads))
{
    if (_i)
        use_fake_driver("");
    assert_severity("shared-kernel", threads[_i].severity,
                    ARGS(test_program("racing"), "threads", threads[_i].script));
}
