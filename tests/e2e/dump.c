/* ocltrace dump, on traces that the library recorded. */
#include "support/harness.h"

#include "common/api/api.h"

#include <signal.h>

static const char *record(const char *trace, const char *const *argv)
{
    assert_status(RUN(.argv = argv, .way = WAY_PRELOAD, .trace = trace), 0);
    return trace;
}

static const char *record_launches(const char *count)
{
    return record("t.oclt", ARGS(test_program("launches"), count));
}

#define DUMP(...) spawn_output(OCLTRACE("dump", __VA_ARGS__))

/* Older loaders lack this function, so the program may not have called it. */
#define OPTIONAL_CALL "clGetKernelSuggestedLocalWorkSize"

static char **lines_to_compare(const char *text)
{
    GRegex *ignored = test_keep(
        g_regex_new("^(clGetExtensionFunctionAddress.*= <address>|" OPTIONAL_CALL "\\(.*)\\n",
                    G_REGEX_MULTILINE, 0, NULL));
    char *kept = test_keep(g_regex_replace_literal(ignored, text, -1, 0, "", 0, NULL));
    return test_keep(g_strsplit(kept, "\n", -1));
}

TEST(the_function_that_older_loaders_lack_has_its_line)
{
    assert_status(RUN(.argv = ARGS(test_program("newest_call"), test_library())), 0);
    assert_matches(DUMP("--no-times"), "^" OPTIONAL_CALL "\\(queue#1, kernel#1, 2, NULL, "
                                       "\\[64, 32\\], \\[16, 8\\]\\) = CL_SUCCESS$");
}

TEST(every_function_has_its_expected_line)
{
    static const char *const names[] = {
#define CALL(name, ...) #name,
#include "common/api/all.def"
#undef CALL
    };
    use_fake_driver("");
    const char *text = DUMP("--no-times", record("t.oclt", ARGS(test_program("every_call"))));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!g_str_equal(names[i], OPTIONAL_CALL))
            assert_matches(text, test_format("^%s\\(", names[i]));

    char **found = lines_to_compare(text);
    char **expected =
        lines_to_compare(scratch_read(test_source_path("tests/data/every_call.txt"), NULL));
    for (size_t i = 0; found[i] || expected[i]; i++)
        ck_assert_pstr_eq(found[i], expected[i]);

    json_t *lines = OCLTRACE_JSON_LINES("dump", "t.oclt");
    ck_assert_int_eq(jq_int(lines, "name=clCreateBuffer/args/size"), 262144);
    ck_assert_str_eq(jq_text(lines, "name=clCreateBuffer/result"), "buffer#1");
    ck_assert_str_eq(jq_text(lines, "name=clEnqueueNDRangeKernel/kernel"), "scale");
    ck_assert_int_eq(jq_int(lines, "name=clEnqueueNDRangeKernel/args/local_work_size/1"), 4);
    ck_assert_str_eq(jq_text(lines, "status=-46/error"), "CL_INVALID_KERNEL_NAME");
}

TEST_EACH(equal_runs_dump_equal_without_times, 2)
{
    const char *const *argv =
        ARGS(test_program(_i ? "transfer_kinds" : "self_timed"), _i ? NULL : "20");
    const char *first = DUMP("--no-times", record("a.oclt", argv));
    assert_contains(first, "clEnqueue");
    ck_assert(g_str_equal(first, DUMP("--no-times", record("b.oclt", argv))));
    ck_assert(g_str_equal(DUMP("--no-times", "--json", "a.oclt"),
                          DUMP("--no-times", "--json", "b.oclt")));
    ck_assert(!g_str_equal(DUMP("a.oclt"), DUMP("b.oclt")));
}

TEST(each_launch_is_followed_by_its_device_time)
{
    use_fake_driver("kernel_time 2ms");
    const char *text = DUMP(record_launches("3"));
    assert_match_count(text, "^\\d\\.\\d{6} clEnqueueNDRangeKernel\\(.* <[\\d.]+ [num]?s>$", 3);
    assert_match_count(text, "--- sc_add on queue#1 from [\\d.]+ ran for 2.0 ms", 3);
    json_t *command =
        jq_get(OCLTRACE_JSON_LINES("dump", "-c", "launch", "t.oclt"), "outcome=timed");
    ck_assert_int_eq(jq_int(command, "end_ns") - jq_int(command, "start_ns"), 2000000);
}

TEST_EACH(stamps_that_cannot_be_true_give_no_time, 5)
{
    static const char *const kinds[] = {"dummy", "unstarted", "zero", "reversed", "huge"};
    use_fake_driver(test_format("stamps %s", kinds[_i]));
    const char *text = DUMP("-c", "launch", record_launches("3"));
    assert_lacks(text, "ran for");
    assert_match_count(text, "--- sc_add .* has impossible device times", 3);
    assert_match_count(DUMP("--json", "t.oclt"), "\"sc_add\".*\"outcome\": \"untimed\"", 3);
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/untimed"), 3);
}

TEST(filters_choose_calls)
{
    use_fake_driver("delay clBuildProgram 200ms");
    record_launches("4");
    assert_line_count(DUMP("--no-times", "-e", "clenqueueND*, clBuildProgram", "t.oclt"), 5);
    assert_line_count(DUMP("--no-times", "--class", "Launch", "t.oclt"), 4);
    assert_line_count(DUMP("--class", "launch", "--thread", "2", "t.oclt"), 0);
    assert_line_count(DUMP("--pid", "1", "t.oclt"), 0);

    json_t *build = jq_get(OCLTRACE_JSON_LINES("dump", "t.oclt"), "name=clBuildProgram");
    const char *during = test_format("%lldns", jq_int(build, "time_ns") + 100000000);
    const char *text = DUMP("--from", during, "--to", during, "t.oclt");
    assert_line_count(text, 1);
    assert_contains(text, "clBuildProgram(program#1");
}

TEST(the_tools_own_process_is_left_out)
{
    use_fake_driver("");
    const char *const *argv = ARGS(test_program("launches"));
    struct outcome *run =
        RUN(.argv = argv, .way = WAY_RUN, .trace = "run.oclt", .run_options = ARGS("--log"));
    assert_status(run, 0);
    assert_match_count(run->err, "^[\\d.]+ clEnqueueNDRangeKernel", 10);
    ck_assert(
        g_str_equal(DUMP("--no-times", "run.oclt"), DUMP("--no-times", record("t.oclt", argv))));
}

TEST(bad_filters_are_refused)
{
    struct outcome *dump = OCLTRACE("dump", "-e", "clFinnish", "t.oclt");
    assert_status(dump, 2);
    assert_contains(dump->err, "did you mean clFinish?");
    assert_status(OCLTRACE("dump", "--class", "lunch", "t.oclt"), 2);
    assert_contains(OCLTRACE("dump", "--from", "2s", "--to", "1s")->err, "earlier than --from");
}

TEST(errors_are_failed_calls_and_the_call_that_crashed)
{
    use_fake_driver("fail clEnqueueNDRangeKernel -5 when 3");
    RUN(.argv = ARGS(test_program("launches")), .way = WAY_PRELOAD, .trace = "failed.oclt");
    const char *text = DUMP("--errors", "--no-times", "failed.oclt");
    assert_match_count(text, "^cl", 1);
    assert_matches(text, "^clEnqueueNDRangeKernel\\(queue#1, .* = CL_OUT_OF_RESOURCES \\(-5\\)$");

    use_fake_driver("kill clFinish");
    RUN(.argv = ARGS(test_program("launches")), .way = WAY_PRELOAD, .trace = "killed.oclt");
    ck_assert_str_eq(DUMP("--errors", "--no-times", "killed.oclt"),
                     "clFinish(queue#1) <unfinished>\n--- did not exit normally ---\n");
}

TEST(follow_prints_calls_while_the_program_runs_and_ends_with_it)
{
    use_fake_driver("hang clFinish");
    struct outcome *program =
        START(.argv = ARGS(test_program("launches"), "3"), .way = WAY_PRELOAD, .trace = "t.oclt");
    spawn_await_output(program, "hanging in clFinish");
    assert_contains(DUMP("t.oclt"), "--- still running ---");

    struct outcome *dump = START(.argv = ARGS(test_tool(), "dump", "-f", "--no-times", "t.oclt"));
    spawn_await_output(dump, "clEnqueueNDRangeKernel");
    kill(program->pid, SIGKILL);
    spawn_finish(program);
    ck_assert(g_str_equal(spawn_output(spawn_finish(dump)), DUMP("--no-times", "t.oclt")));
    assert_contains(dump->out, "clFinish(queue#1) <unfinished>\n");
}

TEST(a_followed_ring_accounts_for_every_call)
{
    use_fake_driver("");
    size_t made = (size_t)match_count(DUMP("--no-times", record_launches("1")), "^cl") + 59999;
    struct outcome *program =
        START(.argv = ARGS(test_program("launches"), "60000"), .way = WAY_PRELOAD,
              .trace = "ring.oclt", .env = ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=256K"));
    spawn_await_output(program, "ring.oclt");
    struct outcome *dump = OCLTRACE("dump", "-f", "--json", "--no-times", "ring.oclt");
    assert_status(spawn_finish(program), 0);
    assert_lacks(dump->err, "damaged");

    size_t seen = 0;
    for (char **line = test_keep(g_strsplit_set(spawn_output(dump), "\n", -1)); *line; line++)
        seen += strstr(*line, "\"type\": \"gap\"") ? (size_t)match_int(*line, "\"calls\": (\\d+)")
                                                   : strstr(*line, "\"type\": \"call\"") != NULL;
    ck_assert_uint_eq(seen, made);
}

TEST(an_unreadable_trace_is_status_2_and_a_cut_one_is_read)
{
    struct outcome *dump = OCLTRACE("dump", scratch_write("notes.oclt", "hello"));
    assert_status(dump, 2);
    ck_assert_str_eq(dump->err, "ocltrace: notes.oclt: not an ocltrace trace\n");

    use_fake_driver("");
    size_t size;
    const char *bytes = scratch_read(record_launches("3000"), &size);
    dump = OCLTRACE("dump", scratch_write_bytes("cut.oclt", bytes, size / 2));
    assert_contains(spawn_output(dump), "clCreateContext(");
    assert_contains(dump->err, test_format("cut short at byte %zu", size / 2));
}
