#include "support/harness.h"

#define ORIGINAL "sum=4160\n"
#define EDITED "sum=6240\n"

/* As Notepad saves it. */
static const char edit[] = "\xef\xbb\xbfkernel void scale(global int *p)\r\n{\r\n"
                           "    p[get_global_id(0)] *= FACTOR + \\\r\n 1;\r\n}\r\n";

#define CACHED(...) RUN(.argv = ARGS(test_program("captured"), "cached"), __VA_ARGS__)
#define REPLACED(...) \
    CACHED(.way = WAY_LAYER, .trace = "r.oclt", .env = ARGS("OCLTRACE_REPLACE=k", ##__VA_ARGS__))

/* Leaves the program's cache warm, and returns the source's path. */
static const char *extract(void)
{
    ck_assert_str_eq(CACHED(.way = WAY_PRELOAD, .trace = "t.oclt")->out, ORIGINAL);
    return jq_text(OCLTRACE_JSON("extract", "t.oclt", "-o", "k"), "programs/origin=source/file");
}

TEST(extract_writes_what_is_known_and_keeps_edits)
{
    const char *source = extract();
    assert_matches(source, "^k/[0-9a-f]{16}\\.cl$");
    assert_contains(scratch_read(source, NULL), "*= FACTOR;");
    ck_assert_str_eq(scratch_read(scratch_find("k/*.options"), NULL), "-DFACTOR=2\n");
    ck_assert_str_eq(scratch_read(scratch_find("k/*.kernels"), NULL), "scale\n");
    assert_contains(scratch_read(scratch_find("k/*.log"), NULL), "build: success");
    ck_assert_uint_eq(scratch_count("k/*.bin"), 0);
    assert_contains(REPLACED()->err, "holds no edited source");

    scratch_write(source, edit);
    assert_contains(OCLTRACE("extract", "t.oclt", "r.oclt", "-o", "k")->out, "(built from ");
    ck_assert_str_eq(scratch_read(source, NULL), edit);
    ck_assert_uint_eq(scratch_size(scratch_find("k/*.bin")), scratch_size("cache.bin"));
}

TEST(binaries_are_kept_on_request)
{
    RUN(.argv = ARGS(test_program("captured"), "linked"), .way = WAY_RUN, .trace = "t.oclt",
        .run_options = ARGS("--keep-binaries"));
    json_t *report = OCLTRACE_JSON("extract", "t.oclt", "-o", "k");
    ck_assert_uint_eq(scratch_count("k/*.cl"), 3);
    ck_assert_int_gt(jq_int(report, "programs/origin=binary/bytes"), 0);
}

TEST(an_edit_reaches_a_cached_binary_and_stays_out_of_the_cache)
{
    scratch_write(extract(), edit);
    ck_assert_str_eq(REPLACED()->out, EDITED);
    assert_matches(OCLTRACE("dump", "r.oclt")->out, "clCreateProgramWithBinary.*altered");

    remove("cache.bin");
    ck_assert_str_eq(REPLACED()->out, EDITED);
    ck_assert_str_eq(CACHED()->out, ORIGINAL);
}

TEST(an_extracted_edit_names_the_file_that_makes_it_work_again)
{
    scratch_write(extract(), edit);
    remove("cache.bin");
    ck_assert_str_eq(REPLACED()->out, EDITED);
    remove("cache.bin");
    const char *listed = spawn_output(OCLTRACE("extract", "r.oclt", "-o", "again"));
    const char *edited = match_group(listed, "(again/\\w+\\.cl).*an edit");
    const char *needed = match_group(listed, "needs it as (\\w+\\.cl)");
    ck_assert_int_eq(rename(edited, test_format("again/%s", needed)), 0);
    ck_assert_str_eq(CACHED(.way = WAY_PRELOAD, .env = ARGS("OCLTRACE_REPLACE=again"))->out,
                     EDITED);
}

TEST_EACH(a_replay_of_a_cached_binarys_replacement_takes_a_later_edit, 2)
{
    const char *source = scratch_write(extract(), edit);
    ck_assert_str_eq(REPLACED("OCLTRACE_DATA=1")->out, EDITED);
    scratch_write(source, "kernel void scale(global int *p) { p[get_global_id(0)] *= FACTOR; }");
    struct outcome *replay =
        _i ? OCLTRACE("replay", "r.oclt", "--source", "k", "--capture", "scale")
           : OCLTRACE("replay", "r.oclt", "--source", "k");
    assert_status(replay, 1);
    assert_contains(replay->out, "differ");
}

TEST(a_relative_directory_survives_a_change_of_directory)
{
    scratch_write(extract(), edit);
    struct outcome *run =
        RUN(.argv = ARGS("sh", "-c", "cd k && \"$0\" cached", test_program("captured")),
            .way = WAY_RUN, .run_options = ARGS("--replace", "k"));
    ck_assert_str_eq(run->out, EDITED);
}

TEST(options_are_appended_and_stay_out_of_the_cache)
{
    const char *const *env = ARGS("OCLTRACE_BUILD_OPTIONS=-DFACTOR=3");
    ck_assert_str_eq(CACHED(.way = WAY_PRELOAD, .env = env)->out, EDITED);
    struct outcome *warm = CACHED(.way = WAY_PRELOAD, .env = env);
    ck_assert_str_eq(warm->out, ORIGINAL);
    assert_contains(warm->err, "cannot change a program that is loaded as a binary");
}

TEST(options_that_mend_a_source_leave_a_cache_that_works)
{
    g_setenv("FORGET_FACTOR", "1", TRUE);
    const char *const *env = ARGS("OCLTRACE_BUILD_OPTIONS=-DFACTOR=3");
    struct outcome *cold = CACHED(.way = WAY_PRELOAD, .env = env);
    ck_assert_str_eq(cold->out, EDITED);
    assert_contains(cold->err, "clear its cache");
    ck_assert_str_eq(CACHED(.way = WAY_PRELOAD, .trace = "t.oclt", .env = env)->out, EDITED);
    assert_status(OCLTRACE("check", "t.oclt"), 0);
}

TEST(files_that_do_not_help_are_named)
{
    const char *source = extract();
    scratch_write("k/0123456789abcdef.cl", edit);
    scratch_write("k/mine.cl", edit);
    scratch_write_bytes(source, "\xff\xfek\0e\0r\0", 8);
    struct outcome *run = REPLACED();
    ck_assert_str_eq(run->out, ORIGINAL);
    assert_contains(run->err, "0123456789abcdef.cl matched no source or binary");
    assert_contains(run->err, "mine.cl: its name does not end in the key");
    assert_contains(run->err, "save it as UTF-8");

    scratch_write(source, "kernel void scale(global int *p) { oops; }");
    assert_matches(REPLACED()->err, "does not build:\\n(.*\\n)*.*undeclared identifier 'oops'");
}

TEST(a_work_group_size_is_applied_where_it_fits)
{
    const char *const *argv = ARGS(test_program("captured"), "grouped");
    struct outcome *run = RUN(.argv = argv, .way = WAY_PRELOAD, .trace = "t.oclt",
                              .env = ARGS("OCLTRACE_WORK_GROUP=grouped=4,other=2"));
    ck_assert_str_eq(run->out, "sum=128\n");
    assert_contains(run->err, "no kernel named other was launched");
    assert_matches(OCLTRACE("dump", "t.oclt")->out, "clEnqueueNDRangeKernel.*altered");
    ck_assert_int_eq(
        jq_int(OCLTRACE_JSON("summary", "--by-size", "t.oclt"), "kernels/0/sizes/0/local/0"), 4);

    run = RUN(.argv = argv, .way = WAY_PRELOAD, .env = ARGS("OCLTRACE_WORK_GROUP=grouped=7"));
    ck_assert_str_eq(run->out, "sum=64\n");
    assert_contains(run->err, "CL_INVALID_WORK_GROUP_SIZE");
}
