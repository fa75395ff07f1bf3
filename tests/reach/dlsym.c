/* dlsym means what it would without the library, to whoever is not asking a loader for OpenCL. */
#include "reach.h"

static const char *look(const char *const *argv, const char *const *env)
{
    return reach_compare(WAY_PRELOAD, argv, env)->out;
}

TEST(a_process_with_no_loader_finds_no_opencl)
{
    const char *out =
        look(ARGS(reach_fixture("host"), reach_open("local", "liblookups.so"), "look"), NULL);
    assert_lacks(out, ": OpenCL");
    assert_contains(out, "program default clFinish: nothing, errno 33, undefined symbol: clFinish");
    assert_contains(out, "library default lookups_marker: liblookups.so, errno 33, no error");
    assert_contains(out, "library next lookups_marker: nothing");
    assert_matches(out, "^program next no_such_symbol: nothing, .*host: undefined symbol");
    ck_assert_uint_eq(scratch_count("*"), 0);
}

TEST(a_global_loader_is_found_by_all)
{
    const char *out = look(ARGS(reach_fixture("host"), "global=libOpenCL.so.1",
                                reach_open("global", "liblookups.so"), "look"),
                           NULL);
    assert_contains(out, "program default clFinish: OpenCL, errno 33, no error");
    assert_contains(out, "program next clFinish: OpenCL");
    assert_contains(out, "program next lookups_marker: liblookups.so");
    assert_contains(out, "library default clFinish: OpenCL");
    ck_assert_uint_eq(scratch_count("*"), 0);
}

TEST(a_local_loader_is_found_only_by_its_module)
{
    const char *out =
        look(ARGS(reach_fixture("host"), reach_open("local", "libmodule.so"), "look"), NULL);
    assert_contains(out, "program default clFinish: nothing");
    assert_contains(out, "library default clFinish: OpenCL");
    assert_contains(out, "library next clFinish: OpenCL");
    assert_contains(out, "library program clFinish: nothing");
}

TEST(an_unoptimised_build_passes_lookups_on_as_well)
{
    const char *const *argv = ARGS(reach_fixture("host"), reach_open("global", "liblookups.so"),
                                   reach_open("local", "libmodule.so"), "look");
    const char *library = test_preloadable(test_build_path("tests/reach/libreach_unoptimised.so"));
    const char *preload = test_format("LD_PRELOAD=%s:%s", test_sanitizer_runtime(), library);
    struct outcome *traced = RUN(.argv = argv, .env = ARGS(preload));
    assert_same_behaviour(RUN(.argv = argv), traced);
    ck_assert_str_eq(traced->err, "");
}

/* The lines come from constructors, so they also show that no lookup runs one out of turn. */
TEST_EACH(a_library_preloaded_ahead_finds_what_follows_it, 2)
{
    const char *first = test_preloadable(reach_fixture("liblookups.so"));
    const char *second = scratch_copy(first, "./second.so");
    const char *preload =
        test_format("LD_PRELOAD=%s:%s%s", first, second, _i ? ":libOpenCL.so.1" : "");
    const char *out = look(ARGS(reach_fixture("host")), ARGS(preload, "LOOK_AT_LOAD=1"));
    assert_contains(out, "loading next lookups_marker: second.so");
    assert_contains(out, _i ? "loading next clFinish: OpenCL" : "loading next clFinish: nothing");
}

TEST_EACH(another_interposer_still_works_on_either_side, 2)
{
    reach_use_drivers();
    const char *other = test_preloadable(reach_fixture("libinterposer.so"));
    const char *const *argv = ARGS(reach_fixture("host"), "local=libOpenCL.so.1", "dlsym", "look");
    const char *preload = test_format("LD_PRELOAD=%s:%s", _i ? test_library() : "", other);
    struct outcome *run =
        RUN(.argv = argv, .env = ARGS(preload), .way = WAY_PRELOAD, .trace = TRACE);
    assert_status(run, 0);
    assert_match_count(run->out, "^the interposer was asked$", 4);
    assert_contains(run->out, "program default clFinish: nothing");
    reach_assert_workloads(1);
}
