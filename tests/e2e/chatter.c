/* What a compiler prints while ocltrace builds a program itself. */
#include "support/harness.h"

/* PoCL says nothing of what it takes from its cache. */
static void record_with_warning(void)
{
    g_setenv("POCL_KERNEL_CACHE", "0", TRUE);
    struct outcome *run =
        RUN(.argv = ARGS(test_program("faulty"), "lost_const", "0"), .way = WAY_PRELOAD,
            .trace = "t.oclt", .env = ARGS("OCLTRACE_DATA=1"));
    assert_status(run, 0);
    assert_contains(run->err, "1 warning generated.");
}

TEST_EACH(a_compilers_count_of_warnings_is_not_shown, 4)
{
    if (*test_sanitizer_runtime() && _i != 1)
        test_skip("the time goes to PoCL's compiler, and one command tries the same code");
    record_with_warning();
    if (_i == 3) /* the copy's source defines it too */
        g_setenv("POCL_EXTRA_BUILD_FLAGS", "-DI=0", TRUE);
    struct outcome *outcome = _i == 0   ? OCLTRACE("verify", "t.oclt")
                              : _i == 1 ? OCLTRACE("replay", "t.oclt")
                              : _i == 2 ? OCLTRACE("replay", "--capture", "spoil", "t.oclt")
                                        : OCLTRACE("measure", "t.oclt");
    assert_status(outcome, _i == 0);
    assert_lacks(outcome->out, "generated");
    ck_assert_str_eq(outcome->err, "");
}

static const char *replay_with(const char *source, int status)
{
    record_with_warning();
    struct outcome *replay = OCLTRACE("replay", "t.oclt", "--capture", "spoil", "--source",
                                      scratch_write("edit.cl", source));
    assert_status(replay, status);
    return test_format("%s%s", replay->out, replay->err);
}

TEST(a_failed_build_shows_its_log_and_no_count)
{
    const char *text = replay_with("kernel void spoil(void) { oops; }\n", 2);
    assert_contains(text, "undeclared identifier 'oops'");
    assert_lacks(text, "error generated");
}

TEST(a_compilers_last_words_are_shown)
{
    const char *text = replay_with("#pragma clang __debug llvm_fatal_error\n", 1);
    assert_contains(text, "LLVM ERROR");
    assert_lacks(text, "warning generated");
}
