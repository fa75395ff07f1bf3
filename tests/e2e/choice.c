/* --device, --hide and --device-as. */
#include "support/fake_driver.h"
#include "support/harness.h"

#define MACHINE                                                             \
    "platform First\n device Slow\n type cpu\n device Onboard\n type gpu\n" \
    "platform Bare\n"                                                       \
    "platform Second\n device Helper\n type accelerator\n device Fast\n type gpu\n"

static void use_machine(void)
{
    use_fake_driver(MACHINE);
    g_setenv("OCL_ICD_PLATFORM_SORT", "none", TRUE);
}

static struct outcome *choose(const char *const *settings, const char *way, const char *type)
{
    return RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = settings,
               .argv = ARGS(test_program("chooser"), way, type));
}

TEST_EACH(a_device_is_forced_by_every_way_in_and_every_way_of_asking, 4)
{
    static const char *const ways[] = {"first", "null", "context", "platform-context"};
    use_machine();
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        struct outcome *run = RUN(.way = WAY_PRELOAD + _i, .trace = test_format("%zu.oclt", i),
                                  .env = ARGS("OCLTRACE_DEVICE=fast"),
                                  .argv = ARGS(test_program("chooser"), ways[i], "cpu"));
        assert_contains(spawn_output(run), "ran on Fast, type 4");
        assert_lacks(run->out, "platform First");
        json_t *audit = OCLTRACE_JSON("audit", "--no-probe", test_format("%zu.oclt", i));
        ck_assert_int_eq(jq_int(audit, "devices/id=2.1/launches"), 3);
        ck_assert(jq_bool(audit, "devices/name=Slow/hidden"));
        assert_contains(jq_text(audit, "verdict"), "The choice was forced by --device fast.");
    }
}

TEST(a_device_of_two_types_is_announced_as_the_one_that_selects_it)
{
    use_fake_driver("platform Only\n device Hybrid\n type cpu accelerator\n");
    struct outcome *run = choose(ARGS("OCLTRACE_DEVICE=accelerator"), "first", "cpu");
    assert_contains(run->err, "using Hybrid (accelerator, Only)");
}

TEST(the_program_sees_only_what_is_left)
{
    static const char *const cases[][4] = {
        {"OCLTRACE_DEVICE=GPU", "A=", "cpu",
         "First: 0\n  Onboard, type 4\nSecond: 0\n  Fast, type 4\n"},
        {"OCLTRACE_DEVICE= 2.0 ", "A=", "gpu", "Second: 0\n  Helper, type 8\n"},
        {"OCLTRACE_DEVICE=second", "A=", "default", "Second: 0\n  Helper, type 8\n"},
        {"OCLTRACE_DEVICE=second", "OCLTRACE_HIDE=2.0", "all", "Second: 0\n  Fast, type 4\n"},
        {"OCLTRACE_HIDE=first", "A=", "gpu", "Bare: -1\nSecond: 0\n  Fast, type 4\n"},
        {"OCLTRACE_HIDE=gpu", "A=", "cpu", "First: 0\n  Slow, type 2\nBare: -1\nSecond: -1\n"},
        {"OCLTRACE_DEVICE=slow", "OCLTRACE_DEVICE_AS=gpu", "gpu", "First: 0\n  Slow, type 4\n"},
        {"OCLTRACE_HIDE=gpu", "OCLTRACE_DEVICE_AS=cpu", "cpu",
         "First: 0\n  Slow, type 2\nBare: -1\nSecond: 0\n  Helper, type 2\n"},
    };
    use_machine();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(
            spawn_output(choose(ARGS(cases[i][0], cases[i][1]), "devices", cases[i][2])),
            cases[i][3]);
}

TEST(a_disguised_cpu_runs_kernels_and_is_audited_as_a_cpu)
{
    assert_status(RUN(.argv = ARGS(test_program("chooser"), "first", "gpu")), 2);
    struct outcome *run = RUN(.way = WAY_RUN, .trace = "t.oclt",
                              .run_options = ARGS("--device", "cpu", "--device-as", "gpu"),
                              .argv = ARGS(test_program("chooser"), "platform-context", "gpu"));
    assert_matches(spawn_output(run), "^ran on .*, type 4$");
    assert_status(OCLTRACE("audit", "--expect", "gpu", "t.oclt"), 1);
    assert_contains(OCLTRACE("audit", "t.oclt")->out, "--device-as gpu");
    assert_contains(OCLTRACE("dump", "t.oclt")->out, "clCreateContextFromType(");
}

TEST(misuse_gets_the_errors_that_a_driver_gives)
{
    struct outcome *bare = RUN(.argv = ARGS(test_program("chooser"), "misuse"));
    assert_match_count(bare->out, "-> -30$", 5);
    assert_same_behaviour(
        bare, choose(ARGS("OCLTRACE_DEVICE=cpu", "OCLTRACE_DEVICE_AS=gpu"), "misuse", "all"));
}

TEST_EACH(a_selector_that_matches_nothing_never_falls_back, 3)
{
    static const char *const cases[][3] = {{"--device", "OCLTRACE_DEVICE=", "tesla"},
                                           {"--hide", "OCLTRACE_HIDE=", "9.9"},
                                           {"--hide", "OCLTRACE_HIDE=", "cpu,gpu,accelerator"}};
    use_machine();
    struct outcome *refused = OCLTRACE("run", cases[_i][0], cases[_i][2], "--", "touch", "started");
    assert_status(refused, 2);
    assert_contains(refused->err, cases[_i][2]);
    assert_matches(refused->err, "2\\.1 +gpu +Fast$");
    ck_assert_uint_eq(scratch_count("*"), 0);

    const char *setting = test_format("%s%s", cases[_i][1], cases[_i][2]);
    static const char *const ways[] = {"first", "null", "context"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        struct outcome *run = choose(ARGS(setting, "OCLTRACE_QUIET=1"), ways[i], "all");
        assert_status(run, 2);
        assert_contains(run->err, setting);
        assert_match_count(run->err, "offered none", 1);
    }
    assert_contains(jq_text(OCLTRACE_JSON("audit", "t.oclt"), "verdict"), "No device was left by");
}

TEST_EACH(run_takes_a_device_that_only_the_commands_own_loader_has, 2)
{
    const char *vendors = use_fake_driver("platform Own\n device Private\n");
    g_setenv("SMALL_LOADER_DRIVER", test_format("%s/libfake_icd.so", vendors), TRUE);
    g_setenv("OCL_ICD_VENDORS", scratch_aside("no drivers"), TRUE);
    const char *command = test_build_path("tests/reach/fixtures/linked_to_bundled");
    if (_i) {
        scratch_copy(test_build_path("tests/reach/fixtures/libOpenCL-bundled.so"),
                     "prefix/lib/libOpenCL.so.1");
        command = scratch_write_script("prefix/bin/script", test_format("exec '%s'", command));
    }
    struct outcome *run = OCLTRACE("run", "--device", "private", "--", command);
    assert_status(run, 0);
    assert_contains(run->err, "ran kernels on the GPU \"Private\"");
    assert_status(OCLTRACE("run", "--device", "tesla", "--", command), 2);
}

TEST(a_forced_choice_is_told_once_and_other_changes_are_not_lost)
{
    use_machine();
    const char *chooser = test_program("chooser");
    const char *told = OCLTRACE("run", "-o", "t.oclt", "--device", "fast", chooser, "first")->err;
    assert_contains(told, "The choice was forced by --device fast.");
    assert_lacks(told, "warning");
    assert_lacks(OCLTRACE("audit", "t.oclt")->err, "warning");
    assert_matches(OCLTRACE("run", "--device", "fast", chooser, "devices")->err,
                   "(?s)ran no kernel.*The choice was forced by --device fast\\.");
    assert_contains(OCLTRACE("summary", "t.oclt")->err, "(OCLTRACE_DEVICE=fast)");
    assert_contains(OCLTRACE("run", "--device", "fast", "--finish", chooser, "first")->err,
                    "OCLTRACE_FINISH=1");
    assert_status(OCLTRACE("run", "-o", "free.oclt", chooser, "first"), 0);
    assert_contains(jq_text(OCLTRACE_JSON("audit", "t.oclt", "free.oclt"), "verdict"),
                    "by --device fast, in only some of the processes.");
}

TEST(the_choice_holds_when_nothing_can_be_recorded)
{
    use_machine();
    struct outcome *run =
        RUN(.way = WAY_PRELOAD, .trace = "/dev/null/t.oclt", .env = ARGS("OCLTRACE_DEVICE=fast"),
            .argv = ARGS(test_program("chooser"), "first"));
    assert_contains(spawn_output(run), "ran on Fast");
}
