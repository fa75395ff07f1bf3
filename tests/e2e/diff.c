/* `diff` on recorded runs. unit/timings.c has the noisy cases. */
#include "support/harness.h"

static void record(const char *trace, const char *script, const char *const *arguments)
{
    use_fake_driver(script);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = trace,
                      .argv = ARGS(test_program("busy_kernel"), "1", arguments[0], arguments[1],
                                   arguments[2])),
                  0);
}

static void record_pair(const char *script_b, const char *launches_b)
{
    record("a.oclt", "kernel_time 1ms", ARGS("20", "-DA", "one"));
    record("b.oclt", script_b, ARGS(launches_b, "-DA", "one"));
}

/* The kernels' times are exact, but the wall time is at the mercy of the machine's load. */
#define GATE(...) OCLTRACE("diff", "a.oclt", "b.oclt", "--allow-noise", "--fail-above", __VA_ARGS__)

static struct outcome *gate(const char *limit)
{
    return GATE(limit);
}

TEST(equal_runs_have_no_changes)
{
    use_fake_driver("kernel_time 1ms");
    for (int side = 0; side < 2; side++)
        RUN(.way = WAY_PRELOAD + side, .trace = side ? "b.oclt" : "a.oclt",
            .argv = ARGS(test_program("busy_kernel"), "1", "20"));
    json_t *diff = OCLTRACE_JSON("diff", "a.oclt", "b.oclt", "--fail-above=0%", "--allow-noise");
    ck_assert_uint_eq(jq_length(diff, "changes"), 0);
    ck_assert_str_eq(jq_text(diff, "kernels/name=spin/verdict"), "same");
}

TEST(a_slower_kernel_fails_the_gate)
{
    record_pair("kernel_time 1300us", "20");
    assert_status(gate("10%"), 1);
    assert_contains(gate("10%")->out, "Slower in B: spin (+30%)");
    assert_status(gate(" 29.5 % "), 1);
    assert_status(gate("10"), 1);
    assert_status(gate("30%"), 0);
    struct outcome *reversed =
        OCLTRACE("diff", "b.oclt", "a.oclt", "--fail-above=10%", "--allow-noise");
    assert_status(reversed, 0);
    assert_contains(reversed->out, "Faster in B: spin (-23%)");
}

TEST(a_time_too_short_to_judge_gets_no_percentages)
{
    record("a.oclt", "kernel_time 100ns", ARGS("20", "-DA", "one"));
    record("b.oclt", "kernel_time 500ns", ARGS("20", "-DA", "one"));
    assert_matches(OCLTRACE("diff", "a.oclt", "b.oclt")->out,
                   "spin +20 +20 +100 ns +500 ns +same$");
}

static void play(const char *trace, const char *driver, const char *script)
{
    use_fake_driver(driver);
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = trace, .argv = ARGS(test_program("scripted"), script)), 0);
}

TEST(more_iterations_fail_only_a_gate_on_whole_runs)
{
    record_pair("kernel_time 1ms", "30");
    assert_status(gate("10%"), 0);
    assert_contains(gate("10%")->out, "The main loop ran 20 times in A and 30 in B");
    assert_matches(gate("10%")->out, "Calls +clEnqueueNDRangeKernel +20 +30$");
    assert_contains(gate("10%")->out, "ran more often (+50%)");
    assert_status(GATE("10%", "--whole-run"), 1);
}

TEST(more_launches_in_each_iteration_fail_the_gate)
{
    play("a.oclt", "kernel_time 100us", "20(abr)");
    play("b.oclt", "kernel_time 100us", "20(abbr)");
    assert_status(gate("10%"), 1);
    assert_contains(gate("10%")->out, "b (2.0x, in more launches)");
}

/* As when a deadline ends both runs. */
TEST(a_slower_run_that_did_less_is_slower)
{
    record_pair("kernel_time 2ms", "10");
    assert_status(gate("10%"), 1);
    assert_contains(gate("10%")->out, "Slower in B: spin (2.0x)");
    assert_lacks(gate("10%")->out, "Faster");
    assert_status(GATE("10%", "--whole-run"), 0);
}

static const struct {
    const char *script, *basis; /* A's is 20(A), which has twice the work-items of a */
    int status;
} lesser_runs[] = {{"20(a)", "iteration", 0}, {"10(A)", "iteration", 0}, {"30(a)", "unequal", 2}};

TEST_EACH(a_run_that_did_less_is_never_faster, G_N_ELEMENTS(lesser_runs))
{
    play("a.oclt", "kernel_time 400us", "20(A)");
    play("b.oclt", "kernel_time 200us", lesser_runs[_i].script);
    struct outcome *run = GATE("10%", "--json");
    json_t *diff = jq_parse(run->out);
    assert_status(run, lesser_runs[_i].status);
    ck_assert_str_eq(jq_text(diff, "basis"), lesser_runs[_i].basis);
    ck_assert_str_eq(jq_text(diff, "kernels/name=a/verdict"), "less-work");
    assert_lacks(jq_text(diff, "verdict"), "Faster");
}

static void record_steps(const char *trace, const char *driver, const char *steps,
                         const char *launches)
{
    use_fake_driver(driver);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = trace,
                      .argv = ARGS(test_program("busy_kernel"), steps, launches)),
                  0);
}

/* A has 20 launches of 1,000 steps, in 400 us each. */
static const struct {
    const char *steps, *launches, *driver, *basis, *gate, *verdict;
} tuned_runs[] = {
    {"500", "20", "kernel_time 400us", "iteration", "unequal", "same"},
    {"500", "20", "kernel_time 200us", "iteration", NULL, "less-work"},
    {"500", "30", "kernel_time 300us", "unequal", "unequal", "less-work"},
    {"2000", "15", "kernel_time 600us", "unequal", "unequal", "slower"},
    {"2000", "10", "kernel_time 800us", "run", NULL, "slower"},
    {"2000", "20", "kernel_time 800us", "iteration", "failed", "slower"},
};

TEST_EACH(work_that_an_argument_sets_is_not_taken_as_equal, G_N_ELEMENTS(tuned_runs))
{
    record_steps("a.oclt", "kernel_time 400us", "1000", "20");
    record_steps("b.oclt", tuned_runs[_i].driver, tuned_runs[_i].steps, tuned_runs[_i].launches);
    struct outcome *run = GATE("10%", "--json");
    json_t *diff = jq_parse(run->out);
    ck_assert_str_eq(jq_text(diff, "basis"), tuned_runs[_i].basis);
    ck_assert_str_eq(jq_text(diff, "kernels/name=spin/verdict"), tuned_runs[_i].verdict);
    assert_matches(jq_text(diff, "verdict"), "^A launch .* argument 1 of spin went from 1,000 to");
    ck_assert_str_eq(jq_text(diff, "changes/id=argument/subjects/0"), "spin");
    if (tuned_runs[_i].gate)
        ck_assert_str_eq(jq_text(diff, "gate"), tuned_runs[_i].gate);
    else
        assert_status(run, 0);
}

TEST(a_seed_is_no_amount_of_work)
{
    record_steps("a.oclt", "kernel_time 400us", "1798912345", "20");
    record_steps("b.oclt", "kernel_time 400us", "412345678", "30");
    assert_status(gate("10%"), 0);
}

TEST(fewer_work_items_in_the_same_time_do_not_pass)
{
    play("a.oclt", "kernel_time 400us", "20(A)");
    play("b.oclt", "kernel_time 400us", "20(a)");
    assert_status(gate("10%"), 2);
    assert_contains(gate("10%")->out, "a has fewer work-items");
    assert_status(GATE("10%", "--whole-run"), 0);
}

TEST(the_same_work_in_larger_launches_passes_the_gate)
{
    play("a.oclt", "kernel_time 200us", "20(a)");
    play("b.oclt", "kernel_time 400us", "10(A)");
    ck_assert_str_eq(jq_text(jq_parse(GATE("10%", "--json")->out), "basis"), "run");
    assert_status(gate("10%"), 0);
}

TEST(uploading_in_every_iteration_fails_the_gate)
{
    play("a.oclt", "kernel_time 200us\ntransfer_time 400us", "ww20(a)r");
    play("b.oclt", "kernel_time 200us\ntransfer_time 400us", "ww20(wwar)r");
    struct outcome *run = GATE("10%", "--json");
    assert_status(run, 1);
    ck_assert_double_eq_tol(jq_number(jq_parse(run->out), "transfers/name=host-to-device/growth"),
                            20, 0.1);
    ck_assert_str_eq(jq_text(jq_parse(run->out), "kernels/name=a/verdict"), "same");
    assert_matches(gate("10%")->out, "^Failed: .*host-to-device transfers \\(21.0x\\)");
    assert_status(OCLTRACE("diff", "b.oclt", "a.oclt", "--fail-above=10%", "--allow-noise"), 0);
}

TEST(a_slower_host_fails_the_gate)
{
    play("a.oclt", "kernel_time 100us", "12(a)");
    play("b.oclt", "kernel_time 100us", "12(a20(.))");
    assert_status(gate("10%"), 1);
    assert_matches(gate("10%")->out, "^Failed: .*an iteration's wall time");
}

TEST(building_a_source_again_is_no_cold_cache)
{
    play("a.oclt", "build_time 40ms", "p12(a)");
    play("b.oclt", "build_time 40ms", "16(p)12(a)");
    json_t *diff = jq_parse(GATE("10%", "--json")->out);
    ck_assert_int_ge(jq_int(diff, "wall/name=run/b/total_ns"), 15 * 40000000);
}

TEST(runs_that_cannot_tell_do_not_pass)
{
    play("a.oclt", "type cpu\nkernel_time 1ms", "a");
    play("b.oclt", "type cpu\nkernel_time 1380us", "a");
    struct outcome *run = OCLTRACE("diff", "a.oclt", "b.oclt", "--fail-above=10%");
    assert_status(run, 2);
    assert_matches(run->out, "^Cannot tell: .* a \\(\\+38%, noise 100%\\)");
    assert_status(gate("10%"), 0);
    ck_assert_str_eq(jq_text(jq_parse(GATE("10%", "--json")->out), "gate"), "noisy");
}

TEST(a_gate_with_no_times_does_not_pass)
{
    record_pair("stamps unavailable", "20");
    assert_status(gate("10%"), 2);
    assert_status(OCLTRACE("diff", "a.oclt", "b.oclt"), 0);
}

TEST(set_up_and_code_are_compared)
{
    record("a.oclt", "platform P\ndevice Old\ndriver_version 1.0\nplatform Q",
           ARGS("5", "-DA", "one"));
    record("b.oclt", "platform R\ndevice New\ndriver_version 2.0\nplatform P",
           ARGS("5", "-DB", "two"));
    json_t *changes = jq_get(OCLTRACE_JSON("diff", "a.oclt", "b.oclt"), "changes");
    ck_assert_str_eq(jq_text(changes, "id=device/b"), "New (gpu 0.0)");
    ck_assert_str_eq(jq_text(changes, "id=driver/a"), "P 1.0");
    ck_assert_str_eq(jq_text(changes, "id=platform-order/b"), "R, then P");
    ck_assert_str_eq(jq_text(changes, "id=build-options/b"), "\"-DB\"");
    ck_assert_uint_eq(jq_length(changes, "id=source/subjects"), 1);
    assert_contains(OCLTRACE("diff", "a.oclt", "b.oclt")->out, "line 1: /* two */");
}

static const char *const bad_limits[] = {"",     "%",    "-5%",  "ten", "nan",
                                         "1e9%", "10%%", "2,5%", "0.1"};

TEST_EACH(a_bad_limit_is_refused, G_N_ELEMENTS(bad_limits))
{
    struct outcome *run = gate(bad_limits[_i]);
    assert_status(run, 2);
    assert_contains(run->err, "--fail-above");
}
