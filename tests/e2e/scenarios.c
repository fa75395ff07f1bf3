/* Every stress scenario, by both ways in: the program behaves as it does bare, and the trace holds
 * each launch. docs/contributing.md says how to run them on another driver or loader. */
#include "support/harness.h"

enum { ANY_NUMBER = -1 };

struct scenario {
    const char *name;
    bool cut_short; /* it does not exit normally */
    int untimed;    /* how many launches it does not see finish, one by one */
    int min_timed;  /* for ANY_NUMBER of those */
    void (*check)(const char *directory);
};

/* A tracer may write as it shuts down, after the program's own check. */
static void check_own_files(const char *directory)
{
    for (int i = 0; i < 16; i++)
        ck_assert_str_eq(scratch_read(test_format("%s/own_%d.txt", directory, i), NULL), "mine\n");
}

static void check_nothing_elsewhere(const char *directory)
{
    ck_assert_uint_eq(scratch_count(test_format("%s/elsewhere/*", directory)), 0);
}

/* The real drivers that have command buffers stamp a replay only after its work. */
static void check_replays(const char *directory)
{
    json_t *summary = OCLTRACE_JSON("summary", directory);
    if (jq_length(summary, "kernels") == 0)
        return;
    ck_assert_int_eq(jq_int(summary, "command_buffers/0/timed"), 0);
    ck_assert_int_eq(jq_int(summary, "commands/untimed"), 10);
}

static const struct scenario plain[] = {
    {.name = "basic"},
    {"sigkill", .cut_short = true},
    {"sigkill_polled", .cut_short = true},
    {"sigterm", .cut_short = true},
    {"sigsegv", .cut_short = true},
    {"abort", .cut_short = true},
    {"_exit", .cut_short = true},
    {"exit_in_flight", .untimed = ANY_NUMBER, .min_timed = 1},
    {.name = "atexit_early"},
    {.name = "atexit_late"},
    {.name = "destructor"},
    {.name = "fork"},
    {.name = "fork_exec"},
    {.name = "exec"},
    {"chdir", .check = check_nothing_elsewhere},
    {"close_fds", .check = check_own_files},
    {.name = "no_profiling"},
    {.name = "refcounts"},
    {.name = "destructors_finish"},
    {"destructors_flush", .untimed = ANY_NUMBER, .min_timed = 1},
    {.name = "errno"},
    {.name = "user_event_late"},
    {"user_event_error", .untimed = 1},
    {"user_event_never", .untimed = 5},
    {.name = "out_of_order"},
    {.name = "async_build"},
    {.name = "failing_build"},
    {.name = "source_lengths"},
    {.name = "name_200"},
    {.name = "name_300"},
    {.name = "build_options"},
    {.name = "null_handles"},
    {.name = "null_errcode"},
    {.name = "null_sizes"},
    {.name = "null_global_size"},
    {.name = "null_strings"},
    {.name = "work_dim"},
    {.name = "work_dim_short"},
    {.name = "null_wait_list"},
    {.name = "handle_reuse"},
    {.name = "many_launches"},
    {.name = "extension_lookup"},
    {"command_buffer", .untimed = ANY_NUMBER, .check = check_replays},
    {.name = "usm"},
};

static const struct scenario threaded[] = {
    {.name = "threads_64"},
    {.name = "threads_2000"},
    {.name = "event_callbacks"},
};

static void check_expected_names(const char *output, json_t *summary)
{
    for (const char *line = output; (line = strstr(line, "\nexpect ")); line++)
        ck_assert_int_eq(
            jq_int(summary, "kernels/name=%s/launches", match_group(line, "expect (\\S+)")),
            match_int(line, "expect \\S+ (\\d+)"));
}

static void check_trace(const struct scenario *scenario, const struct outcome *run,
                        const char *directory)
{
    json_t *summary = OCLTRACE_JSON("summary", directory);
    const char *context =
        test_format("%s\n%s", spawn_describe(run), jq_show(json_object_get(summary, "kernels")));
    json_int_t launches = jq_sum(summary, "kernels", "launches");
    json_int_t timed = jq_sum(summary, "kernels", g_getenv("DUMMY_STAMPS") ? "untimed" : "timed");
    for (size_t i = 0; i < jq_length(summary, "kernels"); i++)
        timed += json_integer_value(jq_find(summary, "kernels/%zu/passed_over", i));
    ck_assert_msg(launches == match_int(run->out, "^launches=(\\d+)$"),
                  "the trace has %lld launches: %s", launches, context);
    ck_assert_msg(scenario->untimed == ANY_NUMBER ? timed >= scenario->min_timed
                                                  : timed == launches - scenario->untimed,
                  "%lld launches are timed or sampled: %s", timed, context);
    check_expected_names(run->out, summary);

    ck_assert_uint_gt(jq_length(summary, "processes"), 0);
    for (size_t i = 0; i < jq_length(summary, "processes"); i++)
        ck_assert_msg(jq_bool(summary, "processes/%zu/complete", i) != scenario->cut_short,
                      "process %zu has the wrong ending: %s", i, context);
    if (scenario->check)
        scenario->check(directory);
}

/* The three runs overlap, since many scenarios spend their time asleep. Each has a cache of its
 * own, so that they do not race to add the same entries to PoCL's. */
static void check_scenario(const struct scenario *scenario)
{
    static const char *const directories[] = {"bare", "preload", "layer"};
    struct outcome *runs[G_N_ELEMENTS(directories)];
    enum way last = g_getenv("NO_LAYERS") ? WAY_PRELOAD : WAY_LAYER;
    for (enum way way = WAY_BARE; way <= last; way++)
        runs[way] = START(.argv = ARGS(test_program("scenarios"), scenario->name), .way = way,
                          .directory = directories[way], .trace = "t.oclt", .timeout_s = 120,
                          .env = ARGS(test_format("POCL_CACHE_DIR=%s-%s",
                                                  g_getenv("POCL_CACHE_DIR"), directories[way])));
    for (enum way way = WAY_BARE; way <= last; way++)
        spawn_finish(runs[way]);

    ck_assert_msg(match_count(runs[WAY_BARE]->out, "^launches=") == 1 &&
                      !strstr(runs[WAY_BARE]->out, "fatal: "),
                  "the driver cannot run this even bare: %s", spawn_describe(runs[WAY_BARE]));
    for (enum way way = WAY_PRELOAD; way <= last; way++) {
        assert_same_behaviour(runs[WAY_BARE], runs[way]);
        check_trace(scenario, runs[way], directories[way]);
    }
}

TEST_EACH(scenario, G_N_ELEMENTS(plain))
{
    check_scenario(&plain[_i]);
}

THREADED_TEST_EACH(threaded_scenario, G_N_ELEMENTS(threaded))
{
    check_scenario(&threaded[_i]);
}

/* The fake driver counts a copy among its context's references. */
TEST_EACH(scenario_with_copies_of_kernels, G_N_ELEMENTS(plain))
{
    use_fake_nvidia("");
    g_setenv("NO_LAYERS", "1", TRUE); /* as with NVIDIA's loader */
    if (strcmp(plain[_i].name, "refcounts") != 0)
        g_setenv("OCLTRACE_TIMING", "inside", TRUE);
    check_scenario(&plain[_i]);
}

/* PoCL 3.1 lacks the extension, so the scenario above skips there. */
TEST(usm_on_the_fake_driver)
{
    use_fake_driver("");
    check_scenario(&(struct scenario){.name = "usm"});
    ck_assert_int_eq(jq_sum(OCLTRACE_JSON("summary", "layer"), "kernels", "timed"), 10);
}

TEST(no_scenario_is_left_out)
{
    const char *names = spawn_output(RUN(.argv = ARGS(test_program("scenarios"), "--list")));
    assert_line_count(names, G_N_ELEMENTS(plain) + G_N_ELEMENTS(threaded));
}
