#include "support/harness.h"

static void record(const char *program, const char *mode, const char *number, const char *variable)
{
    assert_status(RUN(.argv = ARGS(test_program(program), mode, number), .way = WAY_PRELOAD,
                      .trace = "t.oclt", .env = ARGS(variable)),
                  0);
}

static struct outcome *shell(const char *commands)
{
    return RUN(.argv = ARGS("sh", "-c", commands));
}

static struct outcome *make_and_run(void)
{
    return shell("cd repro && make -s CFLAGS='-std=c11 -Wall -pedantic -Werror' && ./repro");
}

static void assert_reproduced(int results)
{
    struct outcome *run = make_and_run();
    assert_status(run, 0);
    assert_contains(run->out, test_format("the recorded one (%d compared)", results));
}

static const struct {
    const char *mode, *number;
    int results;
} runs[] = {
    {"images", NULL, 2}, {"linked", NULL, 1}, {"repeating", "3", 3}, {"looping", "2000", 2}};

TEST_EACH(a_whole_run_gives_the_recorded_output, G_N_ELEMENTS(runs))
{
    record("flows", runs[_i].mode, runs[_i].number, "OCLTRACE_DATA=1");
    assert_status(OCLTRACE("reproduce", "t.oclt"), 0);
    assert_reproduced(runs[_i].results);
    ck_assert_uint_lt(scratch_size("repro/data.bin"), 2 << 20);
    ck_assert(scratch_exists("repro/repeated.c") == g_str_equal(runs[_i].mode, "looping"));
}

/* One read has bytes that nothing wrote, and the other was computed from such bytes. */
TEST(garbage_in_the_recording_is_not_laid_on_the_driver)
{
    g_setenv("MALLOC_PERTURB_", "7", TRUE);
    record("replayed", "unwritten", NULL, "OCLTRACE_DATA=1");
    g_unsetenv("MALLOC_PERTURB_");
    assert_status(OCLTRACE("reproduce", "t.oclt"), 0);
    assert_status(make_and_run(), 1);
    struct outcome *run = shell("repro/repro");
    assert_contains(run->out, "In 1 of the results, bytes that nothing writes were left out");
    assert_contains(run->out, "Two runs here differ too");
    assert_contains(run->out, "MISMATCH: 1 of 2 results");

    run = shell("cd repro && sed -i 's/find_device(\"/&Another /' repro.c && make -s && ./repro");
    assert_contains(run->out, "Either a write is missing on this device");
    assert_contains(run->out, "MISMATCH: 2 of 2 results");
}

TEST(a_captured_launch_gives_it_until_its_data_is_changed)
{
    record("captured", "kinds", NULL, "OCLTRACE_CAPTURE=kinds:2");
    assert_status(OCLTRACE("reproduce", "--capture", "kinds", "t.oclt"), 0);
    assert_reproduced(4);
    struct outcome *run =
        shell("cd repro && tr '\\0' '\\1' <data.bin >other && mv other data.bin && ./repro");
    assert_status(run, 1);
    assert_contains(run->out, "MISMATCH");
}

/* The second kernel adds 1 + 20 + 300, from files that are gone by the time of the replay. */
TEST(one_launch_has_its_included_files_and_nothing_else_of_the_user)
{
    scratch_write("main.cl", "#include \"first.h\"\n#include TEXT(WHERE/third.h)\n"
                             "/*\n#include \"unread.h\"\n*/\n#if 0\n#include <absent.h>\n#endif\n"
                             "kernel void other(global int *p) { p[get_global_id(0)] += SUM; }\n");
    scratch_write("secret/first.h", "#pragma once\n#include \"below/second.h\"\n"
                                    "enum { FIRST = 1 };\n#define QUOTE(x) #x\n"
                                    "#define TEXT(x) QUOTE(x)");
    scratch_write("secret/below/second.h",
                  "#ifndef SECOND\n#define SECOND 20\n#include \"../first.h\"\n#endif // end");
    scratch_write("secret/deep/third.h", "#define SUM (FIRST + SECOND + 300)\n");
    scratch_write("secret/unread.h", "never_stored");
    g_setenv("OPTIONS", "-I secret -DWHERE=deep", TRUE);
    record("flows", "from_file", "4711", "OCLTRACE_DATA=1");
    assert_status(shell("rm -r secret main.cl && ! grep -q never_stored t.oclt"), 0);

    assert_status(OCLTRACE("reproduce", "--capture", "other:1", "t.oclt"), 0);
    ck_assert_str_eq(shell("grep -rlE 'secret|flows|from_file|4711|bump|scratch' repro")->out, "");
    size_t size;
    const int *numbers = (const int *)(void *)scratch_read("repro/data.bin", &size);
    ck_assert_uint_eq(size, sizeof(int) * 2 * 256);
    ck_assert_int_eq(numbers[0], 1001);
    ck_assert_int_eq(numbers[256], 1322);
    assert_reproduced(1);
}

TEST(text_from_a_trace_stays_text)
{
    scratch_write("main.cl", "kernel void other(global int *p) {}");
    g_setenv("OPTIONS", "-DA=\"); exit(7); /*\\ ?\?/\n#error $(shell touch made)\"", TRUE);
    use_fake_driver("platform \"*/ #error \\\"\n device \"?\?/ %n $(shell touch made)\"\n");
    record("flows", "from_file", NULL, "OCLTRACE_DATA=1");
    assert_status(OCLTRACE("reproduce", "t.oclt"), 0);
    struct outcome *again = RUN(.argv = ARGS("sh", "-c", "cd repro && make -s && ./repro"),
                                .way = WAY_PRELOAD, .trace = scratch_path("again.oclt"));
    assert_status(again, 0);
    assert_contains(OCLTRACE("dump", "again.oclt")->out, "exit(7); /*");
    ck_assert(!scratch_exists("repro/made"));
}

TEST(a_program_that_compares_nothing_is_no_pass)
{
    use_fake_driver("");
    record("flows", "fruitless", NULL, "OCLTRACE_DATA=1");
    assert_contains(OCLTRACE("reproduce", "t.oclt")->out, "no result for it to compare");
    struct outcome *run = make_and_run();
    assert_status(run, 2);
    assert_contains(run->out, "The calls ran");
}

TEST(what_cannot_be_reproduced_is_refused_and_leaves_nothing)
{
    use_fake_driver("");
    record("flows", "plain", NULL, NULL);
    struct outcome *refusal = OCLTRACE("reproduce", "t.oclt");
    assert_status(refusal, 2);
    assert_contains(refusal->err, "holds no data");

    record("flows", "plain", NULL, "OCLTRACE_DATA=1");
    record("flows", "plain", NULL, "OCLTRACE_DATA=1");
    assert_contains(OCLTRACE("reproduce", "t.oclt")->err, "pick one with --process");

    assert_status(shell("rm t.oclt"), 0);
    record("flows", "plain", NULL, "OCLTRACE_DATA=1");
    scratch_write("mine/Makefile", "mine");
    assert_contains(OCLTRACE("reproduce", "-o", "mine", "t.oclt")->err, "mine is not empty");
    assert_contains(OCLTRACE("reproduce", "--capture", "bump:1-2", "t.oclt")->err, "one launch");
    assert_status(OCLTRACE("pack", "--redact", "-o", "bare.oclt", "t.oclt"), 0);
    refusal = OCLTRACE("reproduce", "bare.oclt");
    assert_status(refusal, 2);
    assert_contains(refusal->err, "pack --redact");
    ck_assert(!scratch_exists("repro"));
}
