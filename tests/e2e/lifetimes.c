/* The library forgets what was released, and nothing that can still matter. */
#include "support/harness.h"

static struct outcome *run_mode(enum way way, const char *mode, const char *number)
{
    struct outcome *run =
        RUN(.way = way, .trace = "t.oclt", .argv = ARGS(test_program("lifetimes"), mode, number));
    assert_status(run, 0);
    return run;
}

TEST_EACH(released_objects_leave_nothing_on_the_heap, 3)
{
    enum { ROUNDS = 2000 };
    const char *mode = ARGS("sub_devices", "programs", "queues")[_i];
    if (_i == 1)
        use_fake_driver(""); /* a real compiler is too slow */
    long long grew[2];
    for (enum way way = WAY_BARE; way <= WAY_PRELOAD; way++)
        grew[way] =
            match_int(run_mode(way, mode, test_format("%d", ROUNDS))->out, "grew: (-?\\d+)");
    ck_assert_int_lt(grew[WAY_PRELOAD] - grew[WAY_BARE], 8 * ROUNDS);
}

TEST(a_program_that_a_kernel_gives_back_is_still_known)
{
    g_setenv("OCLTRACE_CAPTURE", "second", TRUE);
    run_mode(WAY_PRELOAD, "program_from_kernel", "0");
    ck_assert(jq_bool(OCLTRACE_JSON("replay", "t.oclt", "--runs", "1"), "replays/0/matches"));
}

TEST(a_user_event_that_nothing_waits_for_does_not_stop_finish)
{
    use_fake_driver("kernel_time 100ms");
    g_setenv("OCLTRACE_FINISH", "1", TRUE);
    ck_assert_str_eq(run_mode(WAY_PRELOAD, "abandoned_user_event", "0")->out, "status: 0\n");
}

TEST(finish_does_not_wait_behind_a_user_event_that_was_released_unset)
{
    g_setenv("OCLTRACE_FINISH", "1", TRUE);
    ck_assert_str_eq(run_mode(WAY_PRELOAD, "abandoned_gate", "0")->out, "went on\n");
}

TEST(a_child_that_is_forked_during_a_lookup_can_load_libraries)
{
    assert_contains(run_mode(WAY_PRELOAD, "fork_during_lookups", "400")->out, "status: 0\n");
}
