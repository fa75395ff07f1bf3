/* The library on another processor or another glibc, and this machine's tool reading its traces.
 *
 *     FOREIGN_LIBRARY    its libocltrace.so
 *     FOREIGN_FIXTURES   where fixtures/ was built for it
 *     FOREIGN_EMULATOR   the qemu-user program, if it needs one
 *     FOREIGN_ROOT       where that finds glibc
 *     FOREIGN_GLIBC      the version of glibc that the fixtures must run on, if that matters */
#include "reach.h"

static const char *library, *fixtures, *emulator, *root, *glibc;

/* Before the harness clears the environment. */
__attribute__((constructor)) static void read_variables(void)
{
    library = g_getenv("FOREIGN_LIBRARY");
    fixtures = g_getenv("FOREIGN_FIXTURES");
    emulator = g_getenv("FOREIGN_EMULATOR");
    root = g_getenv("FOREIGN_ROOT");
    glibc = g_getenv("FOREIGN_GLIBC");
}

static const char *foreign(const char *name)
{
    ck_assert_msg(library && fixtures, "FOREIGN_LIBRARY and FOREIGN_FIXTURES must be set");
    return test_format("%s/%s", fixtures, name);
}

static const char *open_step(const char *way, const char *name)
{
    return test_format("%s=%s", way, foreign(name));
}

/* qemu passes QEMU_SET_ENV to the program alone, whereas it would obey LD_PRELOAD itself. */
static struct outcome *run_foreign(enum way way, const char *const *argv)
{
    const char *variable = way == WAY_BARE    ? "UNUSED"
                           : way == WAY_LAYER ? "OPENCL_LAYERS"
                                              : "LD_PRELOAD";
    const char *driver = test_format("SMALL_LOADER_DRIVER=%s", foreign("libfake_icd.so"));
    const char *entry = test_format("%s%s=%s", emulator ? "QEMU_SET_ENV=" : "", variable,
                                    test_preloadable(library));
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (emulator)
        g_strv_builder_add_many(words, emulator, "-L", root, NULL);
    g_strv_builder_addv(words, (const char **)argv);
    return RUN(.argv = test_keep(g_strv_builder_end(words)), .env = ARGS(entry, driver),
               .trace = TRACE);
}

static const char *compare(enum way way, const char *const *argv)
{
    struct outcome *bare = run_foreign(WAY_BARE, argv), *traced = run_foreign(way, argv);
    assert_status(bare, 0);
    assert_same_behaviour(bare, traced);
    assert_lacks(traced->err, "ld.so");
    return traced->out;
}

TEST(the_programs_run_on_the_glibc_that_is_meant)
{
    const char *version = compare(WAY_PRELOAD, ARGS(foreign("host"), "glibc"));
    assert_matches(version, test_format("^%s$", glibc ? glibc : "2\\.\\d+"));
}

TEST_EACH(a_linked_program, 2)
{
    compare(WAY_PRELOAD + _i, ARGS(foreign("linked_to_bundled")));
    reach_assert_workloads(1);
}

TEST_EACH(a_local_module_and_dlsym, 2)
{
    compare(WAY_PRELOAD + _i,
            ARGS(foreign("host"), open_step("local", "libbundling.so"), "call", "dlsym"));
    reach_assert_workloads(2);
}

TEST(weak_references_stay_null)
{
    ck_assert_str_eq(compare(WAY_PRELOAD, ARGS(foreign("optional"))), "no OpenCL\nno OpenCL\n");
}

TEST(a_closed_loader_can_be_opened_again)
{
    const char *open = open_step("local", "libbundling.so");
    compare(WAY_PRELOAD, ARGS(foreign("host"), open, "call", "close", open, "call", "close"));
    reach_assert_workloads(2);
    ck_assert_str_eq(reach_notes("loader", "id"), "1\n2\n");
}

TEST(many_threads)
{
    compare(WAY_PRELOAD, ARGS(foreign("host"), open_step("local", "libbundling.so"), "race"));
    reach_assert_workloads(8);
}

TEST(stacks_are_unwound_through_several_modules)
{
    g_setenv("OCLTRACE_STACKS", "1", TRUE);
    compare(WAY_PRELOAD, ARGS(foreign("host"), open_step("local", "libbundling.so"), "call"));
    assert_matches(reach_notes("module", "path"), "\\A.*/libbundling\\.so\n.*\n.*/libc[-.]");
}

TEST(dlsym_keeps_its_meaning)
{
    const char *out =
        compare(WAY_PRELOAD, ARGS(foreign("host"), open_step("global", "liblookups.so"),
                                  open_step("local", "libbundling.so"), "look"));
    assert_contains(out, "program next lookups_marker: liblookups.so");
    assert_contains(out, "program default clFinish: nothing");
}

static const char *dump_without_times(const char *trace)
{
    return spawn_output(OCLTRACE("dump", "--no-times", trace));
}

TEST_EACH(every_function_is_recorded_as_on_this_processor, 2)
{
    compare(WAY_PRELOAD + _i, ARGS(foreign("every_call")));
    g_setenv("SMALL_LOADER_DRIVER", test_build_path("tests/libfake_icd.so"), TRUE);
    assert_status(RUN(.argv = ARGS(reach_fixture("every_call")), .way = WAY_PRELOAD + _i,
                      .trace = "native.oclt"),
                  0);
    scratch_write("native", dump_without_times("native.oclt"));
    scratch_write("foreign", dump_without_times(TRACE));
    const char *passes_a_word = "SetKernelArg(.*\\[buffer\\|SubGroupInfoKHR(";
    assert_status(RUN(.argv = ARGS("diff", "-I", passes_a_word, "native", "foreign")), 0);
    assert_contains(scratch_read("foreign", NULL), "[buffer#1?]) = CL_SUCCESS");
}
