/* A 32-bit and a 64-bit program under one value of LD_PRELOAD, in one trace. */
#include "reach.h"

static const char *const *both_programs(void)
{
    static const char *argv[] = {"./both", NULL};
    reach_use_drivers();
    g_setenv("SMALL_LOADER_DRIVER", test_build_path("tests/reach/i686/libfake_icd.so"), TRUE);
    scratch_write_script(argv[0], test_format("'%s' && '%s'", reach_fixture("linked"),
                                              reach_fixture("../i686/linked_to_bundled")));
    return argv;
}

static void assert_both_recorded(const struct outcome *run)
{
    ck_assert_str_eq(spawn_output(run), "ran on System\nran on Fake Platform\n");
    assert_lacks(run->err, "ld.so");
    reach_assert_workloads(2);
    ck_assert_str_eq(reach_notes("process", "pointer_bytes"), "8\n4\n");
}

TEST_EACH(one_value_serves_both, 2)
{
    const char *entry =
        test_format("%s=%s/$PLATFORM/libocltrace.so", _i ? "OPENCL_LAYERS" : "LD_PRELOAD",
                    test_preloadable(test_build_path("ocltrace-arch")));
    assert_both_recorded(RUN(.argv = both_programs(), .env = ARGS(entry), .trace = TRACE));
}

TEST(run_serves_both)
{
    assert_both_recorded(RUN(.argv = both_programs(), .way = WAY_RUN, .trace = TRACE));
}

TEST(a_script_may_expand_the_value)
{
    reach_use_drivers();
    const char *again = test_format("eval LD_PRELOAD=$LD_PRELOAD '%s'", reach_fixture("linked"));
    struct outcome *run = RUN(.argv = ARGS("sh", "-c", again), .way = WAY_RUN, .trace = TRACE);
    assert_lacks(run->err, "ld.so");
    ck_assert_str_eq(reach_notes("loader", "way"), "preload\n");
}

static const char *install(const char *name)
{
    const char *prefix = scratch_path(name);
    for (const char *const *part = ARGS("layer", "tools"); *part; part++)
        assert_status(RUN(.argv = ARGS(CMAKE_COMMAND, "--install", test_build_path(*part),
                                       "--prefix", prefix)),
                      0);
    return prefix;
}

TEST_EACH(so_does_an_installed_copy, 2)
{
    const char *prefix = install(_i ? "a prefix with blanks" : "prefix");
    assert_both_recorded(RUN(.argv = ARGS(test_format("%s/bin/ocltrace", prefix), "run", "-o",
                                          TRACE, "--", both_programs()[0])));
}

/* LD_LIBRARY_PATH stands in for the directories that are searched under /usr. */
TEST_EACH(and_its_bare_name, 2)
{
    const char *prefix = install("prefix");
    const char *path = test_format("LD_LIBRARY_PATH=%s/%s:%s/%s", prefix, LIBRARY_DIRECTORY, prefix,
                                   _i ? "lib32" : "lib/i386-linux-gnu");
    assert_both_recorded(RUN(.argv = both_programs(), .trace = TRACE,
                             .env = ARGS(path, "LD_PRELOAD=libocltrace.so")));
}
