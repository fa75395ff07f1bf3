/* The races that `check` finds, and their correct neighbours. tests/programs/racing.c explains the
 * scripts. The rules read only the calls, so most cases can use the quick fake driver. */
#include "support/harness.h"

struct race {
    const char *script, *severity; /* "" for no finding at all */
};

/* From here on, only the totals are left of a script. */
static void drop_calls(void)
{
    g_setenv("OCLTRACE_RING", "1", TRUE);
    g_setenv("OCLTRACE_MAX_SIZE", "512K", TRUE);
    g_setenv("RACING_GOES_ON", "1", TRUE);
}

static struct outcome *check_run(const char *const *argv)
{
    remove("t.oclt");
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = argv), 0);
    struct outcome *check = OCLTRACE("check", "--json", "--all", "t.oclt");
    ck_assert_int_eq(jq_find(jq_parse(check->out), "warnings/id=ring") != NULL,
                     g_getenv("OCLTRACE_RING") != NULL);
    return check;
}

static json_t *assert_severity(const char *id, const char *severity, const char *const *argv)
{
    struct outcome *check = check_run(argv);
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
    {"fill,a read,b vendor,a", "fault"},
    {"vendor,a fill,a after read,b", ""},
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
    {"cast,a read,b", "warning"},
    {"drop,a read,b", "warning"},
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
    drop_calls();
    assert_severity("unordered-access", commands[_i].severity,
                    ARGS(test_program("racing"), commands[_i].script));
}

static void assert_unsettled(const char *script, const char *reason)
{
    struct outcome *check = check_run(ARGS(test_program("racing"), script));
    assert_status(check, 2);
    assert_matches(check->err, test_format("cannot vouch.*%s", reason));
    assert_lacks(OCLTRACE("check", "t.oclt")->out, "[unordered-access]");
    assert_status(OCLTRACE("check", "--allow-partial", "t.oclt"), 0);
}

TEST_EACH(a_race_that_an_unknown_function_may_prevent_is_no_fault_and_no_pass, 2)
{
    use_fake_driver("");
    if (_i)
        drop_calls();
    assert_unsettled("fill,a vendor,a read,b", "not recorded");
    assert_contains(jq_text(jq_parse(OCLTRACE("check", "--json", "--all", "t.oclt")->out),
                            "findings/id=unordered-access/fix"),
                    "clEnqueueUnknownFAKE");
}

TEST(nor_are_more_meetings_than_the_totals_keep)
{
    use_fake_driver("");
    assert_severity("unordered-access", "note", ARGS(test_program("racing"), "bands,o"));
    drop_calls();
    assert_unsettled("bands,o", "more different ways");
}

TEST(the_totals_keep_a_handle_in_the_place_of_its_address)
{
    use_fake_driver("");
    drop_calls();
    assert_contains(
        jq_text(assert_severity("handle-as-value", "fault", ARGS(test_program("racing"), "bare,a")),
                "message"),
        "argument 0 of fill");
}

TEST_EACH(a_race_on_a_real_driver_shows_both_commands, 2)
{
    if (_i)
        drop_calls();
    json_t *finding = assert_severity("unordered-access", "fault",
                                      ARGS(test_program("racing"), "fill,a read,b,hi"));
    assert_matches(jq_text(finding, "evidence"),
                   "fill on queue#1 writes buffer#2 \\(argument 0\\), within bytes 0 to 8191\\n"
                   ".*clEnqueueReadBuffer on queue#2 reads buffer#2, within bytes 4096 to 8191");
}

TEST_EACH(a_callback_gives_order_even_if_it_runs_at_once, 2)
{
    if (_i)
        drop_calls();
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
    {"1a 2b 1! 2!", "fault"}, {"1a 2b 2! 1!", "fault"},    {"1a 1! 2b 2! 1a 1!", ""},
    {"1a 2a 1! 2!", ""},      {"1a 2! 2b 1!", ""},         {"1a 2b 2! 1a 1!", ""},
    {"1a 2b 1!", "warning"},  {"1* 2* 1a 2b 1!", "fault"}, {"1* 1a 2b 2! 1a 1!", ""},
};

TEST_EACH(a_launch_with_the_argument_of_another_thread, G_N_ELEMENTS(threads))
{
    if (_i)
        use_fake_driver("");
    assert_severity("shared-kernel", threads[_i].severity,
                    ARGS(test_program("racing"), "threads", threads[_i].script));
    drop_calls();
    assert_severity("shared-kernel", threads[_i].severity,
                    ARGS(test_program("racing"), "threads", threads[_i].script));
}
