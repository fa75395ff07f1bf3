#include "support/harness.h"

static struct outcome *record(const char *mode, const char *kernels)
{
    struct outcome *run =
        RUN(.argv = ARGS(test_program("captured"), mode, "70"), .way = WAY_PRELOAD,
            .trace = "t.oclt", .env = ARGS(test_format("OCLTRACE_CAPTURE=%s", kernels)));
    assert_status(run, 0);
    return run;
}

static json_t *replay(void)
{
    return OCLTRACE_JSON("replay", "t.oclt", "--runs", "2");
}

static const struct {
    const char *mode, *kernels, *output;
    size_t launches;
} faithful[] = {
    {"images", "images", "", 1},
    {"shared", "twice", "", 1},
    {"linked", "scale", "sum=6304\n", 1},
    {"user_event", "twice", "sum=640\n", 1},
    {"overwritten", "twice", "sum=64\n", 1},
    {"callback", "twice:1-", "sum=16640\n", 3},
    {"refused_first", "twice:1", "sum=4160\n", 1},
};

TEST_EACH(a_launch_replays_exactly, G_N_ELEMENTS(faithful))
{
    assert_contains(record(faithful[_i].mode, faithful[_i].kernels)->out, faithful[_i].output);
    json_t *report = replay();
    ck_assert_uint_eq(jq_length(report, "replays"), faithful[_i].launches);
    ck_assert(jq_bool(report, "replays/0/matches"));
    ck_assert(jq_bool(report, "replays/0/has_effect"));
    ck_assert_int_eq(jq_int(report, "replays/0/runs"), 2);
}

TEST(overlapping_arguments_share_memory_and_others_do_not)
{
    assert_same_behaviour(RUN(.argv = ARGS(test_program("captured"), "kinds")),
                          record("kinds", "kinds:2"));
    json_t *report = replay();
    ck_assert_int_eq(jq_int(report, "replays/0/launch"), 2);
    ck_assert_uint_eq(jq_length(report, "replays/0/outputs"), 4);
    ck_assert_int_eq(jq_int(report, "replays/0/outputs/name=a/elements"), 96);
    ck_assert_int_eq(jq_int(report, "replays/0/outputs/name=apart/elements"), 64);
    ck_assert_str_eq(jq_text(report, "replays/0/outputs/name=hidden/type"), "float");
}

TEST(a_buffer_of_several_pieces_replays)
{
    record("large", "twice");
    ck_assert_int_eq(jq_int(replay(), "replays/0/outputs/0/elements"), 70 << 18);
}

static const struct {
    const char *mode, *reason;
} unfaithful[] = {
    {"linked_list", "its memory holds pointers into shared memory"},
    {"cancelled", "it failed, or a command before it did"},
    {"abandoned", "the program ended before the launch was over"},
};

TEST_EACH(a_launch_that_cannot_be_captured_says_why, G_N_ELEMENTS(unfaithful))
{
    assert_contains(record(unfaithful[_i].mode, "twice")->err, unfaithful[_i].reason);
    struct outcome *refusal = OCLTRACE("replay", "t.oclt");
    assert_status(refusal, 2);
    assert_contains(refusal->err, unfaithful[_i].reason);
}

TEST(a_full_trace_loses_the_capture_and_not_the_program)
{
    g_setenv("OCLTRACE_MAX_SIZE", "100M", TRUE);
    struct outcome *run = record("large", "twice");
    ck_assert_str_eq(run->out, "sum=2667\n");
    assert_contains(run->err, "cannot capture launch 1 of twice: the trace has no room");
}

TEST(a_launch_that_never_came_is_reported)
{
    const char *err = record("user_event", "twise")->err;
    assert_contains(
        err, "cannot capture twise: no kernel of that name was launched. These were: twice\n");
    assert_contains(OCLTRACE("replay", "t.oclt")->err, "holds no captured launch");
    assert_contains(record("user_event", "twice:9")->err, "its last launch was number 1");
}

TEST(a_wildcard_counts_each_kernel_apart)
{
    scratch_write("main.cl", "kernel void other(global int *p) {}");
    use_fake_driver("");
    struct outcome *run = RUN(.argv = ARGS(test_program("flows"), "from_file"), .way = WAY_PRELOAD,
                              .trace = "t.oclt", .env = ARGS("OCLTRACE_CAPTURE=*,b?mp:3"));
    assert_contains(run->err, "captured launch 1 of bump");
    assert_contains(run->err, "captured launch 1 of other");
    assert_contains(run->err, "cannot capture launch 3 of b?mp: its last launch was number 1");
}

TEST(a_buffer_over_an_svm_allocation_is_captured)
{
    use_fake_driver("hidden_parents");
    struct outcome *run = RUN(.argv = ARGS(test_program("flows"), "over_svm"), .way = WAY_PRELOAD,
                              .trace = "t.oclt", .env = ARGS("OCLTRACE_CAPTURE=bump"));
    assert_contains(run->err, "captured launch 1 of bump");
    ck_assert(jq_bool(replay(), "replays/0/matches"));
}

TEST(a_binary_replays_only_on_its_own_driver)
{
    assert_status(RUN(.argv = ARGS(test_program("captured"), "cached")), 0);
    record("cached", "scale");
    ck_assert(jq_bool(replay(), "replays/0/from_binary"));
    use_fake_driver("");
    struct outcome *refusal = OCLTRACE("replay", "t.oclt");
    assert_status(refusal, 2);
    assert_contains(refusal->err, "loaded as a binary");
}

TEST(tuning_drops_the_sizes_whose_output_is_wrong)
{
    record("grouped", "grouped");
    json_t *tuning =
        jq_get(OCLTRACE_JSON("replay", "t.oclt", "--tune", "--runs", "1"), "replays/0/tuning");
    ck_assert(jq_bool(tuning, "sizes/size=16/recorded"));
    ck_assert(jq_bool(tuning, "sizes/size=8/matches"));
    ck_assert(!jq_bool(tuning, "sizes/size=4/matches"));
    ck_assert_ptr_null(jq_find(tuning, "sizes/size=4/median_ns"));
    ck_assert(jq_bool(tuning, "sizes/0/matches"));
}

TEST(a_changed_kernel_is_a_mismatch_and_a_broken_one_shows_its_log)
{
    record("user_event", "twice");
    scratch_write("edit.cl",
                  "kernel void twice(global int *p) { p[get_global_id(0)] *= 2; p[9] = -7; }");
    struct outcome *changed =
        OCLTRACE("replay", "t.oclt", "--source", "edit.cl", "--tolerance", "9");
    assert_status(changed, 1);
    assert_contains(changed->out, "Argument 0 (p): 1 of 64 ints differ");
    assert_matches(changed->out, "^ +9 +10 +-7$");

    scratch_write("edit.cl", "kernel void twice(global int *p) { oops; }");
    struct outcome *broken = OCLTRACE("replay", "t.oclt", "--source", "edit.cl");
    assert_status(broken, 2);
    assert_contains(broken->err, "undeclared identifier 'oops'");
}

/* Only the compiler knows which branch holds. As floats, the recorded tens are nearly 0. */
TEST(a_typedef_is_compared_as_its_scalars_and_a_nan_is_no_small_difference)
{
    record("user_event", "twice");
    scratch_write("edit.cl", "#if __OPENCL_VERSION__ < 100\ntypedef int2 real2;\n"
                             "#else\ntypedef float2 real2;\n#endif\n"
                             "kernel void twice(global real2 *p) {\n"
                             "    if (get_global_id(0) == 0) p[0] = (real2)(1e-9f, NAN);\n"
                             "}\n");
    struct outcome *replayed =
        OCLTRACE("replay", "t.oclt", "--source", "edit.cl", "--absolute", "1e-6", "--runs", "1");
    assert_status(replayed, 1);
    assert_matches(replayed->out, "1 of 64 floats differ; 1 is NaN or infinite, and among the "
                                  "finite\\s+ones\\s+the\\s+largest");
}
