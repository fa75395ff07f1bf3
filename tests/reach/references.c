/* A module's references to OpenCL lead where they would without the library. */
#include "reach.h"

#define HOST(...) ARGS(reach_fixture("host"), __VA_ARGS__)
#define OPTIONAL reach_open("local", "liboptional_library.so")

/* The system's loader finds two platforms, and the bundled one finds one. */
static const char *use_two_drivers(void)
{
    const char *drivers = use_fake_driver("driver a\nplatform A\ndevice One\n"
                                          "driver b\nplatform B\ndevice Two\n");
    g_setenv("SMALL_LOADER_DRIVER", test_format("%s/libfake_b.so", drivers), TRUE);
    return drivers;
}

static const char *compare(int both, const char *const *argv)
{
    return reach_compare(both ? WAY_BOTH : WAY_PRELOAD, argv, NULL)->out;
}

TEST(weak_references_of_the_program_and_its_libraries_stay_null)
{
    if (*test_sanitizer_runtime())
        test_skip("an instrumented library cannot run before its own constructors");
    ck_assert_str_eq(compare(0, ARGS(reach_fixture("optional"))), "no OpenCL\nno OpenCL\n");
}

TEST(a_weak_reference_finds_a_loader_only_in_its_scope)
{
    use_two_drivers();
    ck_assert_str_eq(compare(0, HOST(OPTIONAL, "close", "local=libOpenCL.so.1", OPTIONAL, "close",
                                     "global=libOpenCL.so.1", OPTIONAL)),
                     "no OpenCL\nno OpenCL\nplatforms: 2\n");
}

TEST_EACH(a_tail_call_reaches_its_own_loader, 6)
{
    use_two_drivers();
    const char *way = _i / 2 == 1 ? "tardy" : "local";
    const char *module = _i / 2 == 2 ? "libmodule_bound_now.so" : "libmodule.so";
    ck_assert_str_eq(
        compare(_i % 2, HOST(reach_open(way, module), "count", reach_open(way, "libbundling.so"),
                             "count", "back", "count")),
        "platforms: 2\nplatforms: 1\nplatforms: 2\n");
    assert_match_count(reach_dump(), "^clGetPlatformIDs$", 3);
}

TEST(a_deeply_bound_module_is_traced_without_the_layer)
{
    if (*test_sanitizer_runtime())
        test_skip("sanitizers refuse RTLD_DEEPBIND");
    reach_use_drivers();
    ck_assert_str_eq(
        compare(0, HOST("global=libOpenCL.so.1", reach_open("deep", "libbundling.so"), "call")),
        "ran on Bundled\n");
    reach_assert_workloads(1);
}

TEST_EACH(a_reopened_loader_finds_new_drivers, 4)
{
    const char *drivers = use_two_drivers(), *module = reach_open("local", "libmodule.so");
    scratch_copy(test_format("%s/a.icd", drivers), "few/a.icd");
    const char *work = _i / 2 ? "call" : "count";
    const char *out = compare(_i % 2, HOST("vendors=./few/", module, work, "close",
                                           test_format("vendors=%s/", drivers), module, "count"));
    ck_assert_str_eq(out, _i / 2 ? "ran on A\nplatforms: 2\n" : "platforms: 1\nplatforms: 2\n");
    assert_matches(reach_notes("platform", "name"), "\\AA\nB\n\\z");
}

TEST_EACH(a_loader_is_traced_however_often_it_is_reopened, 2)
{
    enum { ROUNDS = 12 };
    reach_use_drivers();
    const char *argv[1 + 3 * ROUNDS + 1] = {reach_fixture("host")};
    for (int i = 0; i < ROUNDS; i++)
        memcpy(&argv[1 + 3 * i],
               i % 2 ? ARGS("local=libOpenCL.so.1", "dlsym", "close")
                     : ARGS(reach_open("local", "libbundling.so"), "call", "close"),
               3 * sizeof *argv);
    compare(_i, argv);
    reach_assert_workloads(ROUNDS);
}

TEST_EACH(a_second_copy_of_the_library_records_nothing, 4)
{
    reach_use_drivers();
    const char *copy = scratch_copy(test_library(), "other/libocltrace.so");
    const char *entry = test_format("%s=%s", _i % 2 ? "LD_PRELOAD" : "OPENCL_LAYERS", copy);
    const char *const *argv =
        _i / 2 ? HOST(reach_open("local", "libmodule.so"), "call") : ARGS(reach_fixture("linked"));
    struct outcome *run = RUN(.argv = argv, .env = ARGS(entry), .way = WAY_PRELOAD, .trace = TRACE);
    ck_assert_str_eq(spawn_output(run), "ran on System\n");
    reach_assert_workloads(1);
}
