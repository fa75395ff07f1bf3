/* The library, as it is normally built, in a program that a sanitizer or Valgrind is checking. */
#include "reach.h"

static void need_plain_build(void)
{
    if (*test_sanitizer_runtime())
        test_skip("this library has a sanitizer of its own");
}

/* Older runtimes cannot start under some kernels' address randomisation. */
static const char *const *sanitized(const char *sanitizer, const char *mode)
{
    need_plain_build();
    const char *program = test_program(test_format("checked_%s", sanitizer));
    return test_keep(g_memdup2(ARGS("setarch", "-R", program, mode), 5 * sizeof(char *)));
}

TEST_EACH(a_clean_program_stays_clean_under_thread_sanitizer, 2)
{
    const char *const *argv = sanitized("thread", "threads");
    assert_status(RUN(.argv = argv, .way = _i ? WAY_RUN : WAY_PRELOAD, .trace = TRACE), 0);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", TRACE), "kernels/0/timed"), 1 + 4 * 20 * 20);
}

TEST_EACH(what_the_library_passes_between_threads_is_no_race, 2)
{
    use_fake_driver("");
    const char *library =
        test_format("tests/reach/libreach_handoff_%s.so", _i ? "inside" : "alone");
    RUN(.argv = sanitized("thread", "threads"), .trace = TRACE,
        .env = ARGS(test_format("LD_PRELOAD=%s", test_preloadable(test_build_path(library))),
                    "TSAN_OPTIONS=log_path=./report"));
    ck_assert_uint_eq(scratch_count("report.*"), _i ? 0 : 1);
    ck_assert(scratch_exists(TRACE) == _i);
}

TEST(a_programs_own_race_is_still_found)
{
    use_fake_driver("");
    RUN(.argv = sanitized("thread", "race"), .way = WAY_PRELOAD, .trace = TRACE,
        .env = ARGS("TSAN_OPTIONS=log_path=./report"));
    assert_matches(scratch_read(scratch_find("report.*"), NULL), "^SUMMARY: .* write_unguarded");
}

static void assert_errors_recorded(void)
{
    const char *dump = OCLTRACE("dump", TRACE)->out;
    assert_contains(dump, ", 5, 4, [7]) = CL_INVALID_ARG_INDEX");
    assert_contains(dump, ", 6, 64, <unread>) = CL_INVALID_ARG_INDEX");
    assert_contains(dump, ", 7, 4, <unread>) = CL_INVALID_ARG_INDEX");
    assert_contains(dump, "\"missing\") = NULL");
}

TEST(failed_calls_stay_clean_under_address_sanitizer)
{
    use_fake_driver("");
    assert_status(RUN(.argv = sanitized("address", "errors"), .way = WAY_RUN, .trace = TRACE), 0);
    assert_errors_recorded();
}

TEST_EACH(failed_calls_stay_clean_under_valgrind, 2)
{
    need_plain_build();
    use_fake_driver("");
    const char *const *argv = ARGS("valgrind", "-q", "--error-exitcode=99", "--leak-check=full",
                                   test_program("checked"), "errors");
    struct outcome *run = reach_compare(WAY_PRELOAD + _i, argv, ARGS("OCLTRACE_QUIET=1"));
    ck_assert_str_eq(run->err, "");
    assert_errors_recorded();
}
