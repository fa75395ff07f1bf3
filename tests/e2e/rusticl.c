/* Mesa's rusticl locks an event while it calls back, and its events keep buffers alive. */
#include "support/harness.h"

static const char *const programs[][2] = {
    {"captured", "callback"},
    {"scenarios", "no_profiling"},
    {"scenarios", "destructors_flush"},
    {"corners", "release_in_flight"},
};

TEST_EACH(programs_behave_as_they_do_bare, G_N_ELEMENTS(programs))
{
    use_rusticl();
    const char *const *program = ARGS(test_program(programs[_i][0]), programs[_i][1]);
    struct outcome *bare = RUN(.argv = program);
    assert_status(bare, 0);
    assert_same_behaviour(bare, RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = program));
    ck_assert_int_gt(jq_sum(OCLTRACE_JSON("summary", "t.oclt"), "kernels", "launches"), 0);
}

/* Some versions answer 0, 1, 2 and 3 for every command. */
TEST(dump_shows_a_time_only_where_the_summary_has_one)
{
    use_rusticl();
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("launches"), "3")), 0);
    const char *text = spawn_output(OCLTRACE("dump", "t.oclt"));
    assert_match_count(text, "--- sc_add on queue#1 ", 3);
    assert_match_count(text, " ran for ",
                       (int)jq_int(OCLTRACE_JSON("summary", "t.oclt"), "commands/timed"));
}
