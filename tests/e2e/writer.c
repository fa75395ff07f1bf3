/* The writer process: the program cannot see it, cannot shake it off, and does not depend on it. */
#include "support/harness.h"
#include "support/stepped.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HARDSHIP(...) ARGS(test_program("hardships"), __VA_ARGS__)

#define MANY_CHUNKS "200000"
#define OVERFILLS_SPOOL "4000000"

static struct outcome *record(const char *const *argv)
{
    use_fake_driver("");
    struct outcome *run =
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = argv, .env = ARGS("OCLTRACE_QUIET=1"));
    assert_status(run, 0);
    return run;
}

static struct stepped *start(const char *calls)
{
    use_fake_driver("");
    return STEPPED_START(calls, .way = WAY_PRELOAD, .trace = "t.oclt",
                         .env = ARGS("OCLTRACE_QUIET=1"));
}

static void need_root(void)
{
    if (geteuid() != 0)
        test_skip("only root has privileges to give up");
}

TEST_EACH(recording_goes_on_without_privileges_files_or_system_calls, 3)
{
    static const char *const modes[] = {"sandbox", "drop", "jail"};
    if (_i)
        need_root();
    else if (*test_sanitizer_runtime())
        test_skip("a sanitizer makes system calls of its own");
    ck_assert_str_eq(record(HARDSHIP(modes[_i], MANY_CHUNKS))->err, "");
    json_t *summary = assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    ck_assert_int_eq(jq_int(summary, "calls/name=clSetKernelArg/count"), 200001);
    ck_assert(jq_bool(summary, "processes/0/complete"));
}

/* Outside the scratch directory, which another user may have no way to. */
static const char *directory_for_all(void)
{
    char *directory = test_format("%s/ocltrace-test-XXXXXX", P_tmpdir);
    ck_assert(mkdtemp(directory) && chmod(directory, 01777) == 0);
    return directory;
}

TEST(a_process_that_became_another_user_gets_a_trace_of_its_own)
{
    need_root();
    use_fake_driver("");
    const char *directory = directory_for_all();
    struct outcome *run =
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = HARDSHIP("drop_in_child"),
            .env = ARGS(test_format("TMPDIR=%s", directory)));
    assert_status(run, 0);
    const char *spare = match_group(run->err, "may not write to .*t\\.oclt, so its trace is (.*)");
    struct stat file;
    ck_assert(g_str_has_prefix(spare, directory) && stat(spare, &file) == 0);
    ck_assert(file.st_uid != 0 && (file.st_mode & 0777) == 0600);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    assert_all_launches(spare, STEPPED_LAUNCHES);
    ck_assert_int_eq(unlink(spare) | rmdir(directory), 0);
}

TEST_EACH(run_counts_a_process_that_is_not_in_its_trace_and_the_gates_close, 2)
{
    need_root();
    use_fake_driver("");
    const char *directory = _i ? directory_for_all() : "/nowhere";
    struct outcome *run = RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = HARDSHIP("drop_in_child"),
                              .env = ARGS(test_format("TMPDIR=%s", directory)));
    assert_status(run, 0);
    assert_contains(run->err, _i ? "so its trace is" : "The program runs untraced");
    if (_i)
        assert_status(RUN(.argv = ARGS("rm", "-r", directory)), 0);
    assert_contains(run->err, "1 process used OpenCL and could not write");
    ck_assert_ptr_nonnull(jq_find(OCLTRACE_JSON("summary", "t.oclt"), "warnings/id=unrecorded"));
    ck_assert_int_ne(OCLTRACE("audit", "--expect", "gpu", "t.oclt")->status, 0);
    ck_assert_int_ne(OCLTRACE("check", "t.oclt")->status, 0);
}

TEST(run_does_not_take_such_a_process_for_one_that_made_no_call)
{
    use_fake_driver("");
    struct outcome *run =
        RUN(.way = WAY_RUN, .trace = "t.oclt",
            .argv = ARGS("sh", "-c", "ulimit -f 0; exec \"$0\"", test_program("launches")));
    assert_status(run, 0);
    assert_contains(run->err, "nothing was recorded: 1 process used OpenCL and could not write");
}

TEST_EACH(the_program_has_no_child, 3)
{
    const char *const *as_process_1 =
        ARGS("unshare", "-rpf", test_program("hardships"), "childless");
    if (_i == 2 && RUN(.argv = ARGS("unshare", "-rpf", "true"))->status != 0)
        test_skip("this user cannot make a PID namespace");
    struct outcome *run =
        record(_i == 2 ? as_process_1 : HARDSHIP(_i ? "childless_reaper" : "childless"));
    ck_assert_str_eq(run->out, "SIGCHLD: no\nchildren: no\n");
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
}

TEST(the_writer_holds_none_of_the_programs_descriptors)
{
    record(HARDSHIP("pipe_end"));
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
}

TEST(a_library_that_cannot_be_run_is_copied_by_fork)
{
    use_fake_driver("");
    const char *library = scratch_copy(test_library(), scratch_path("libocltrace.so"));
    const char *script =
        "exec 3<\"$1\"; rm \"$1\"; OPENCL_LAYERS=/proc/self/fd/3 exec \"$0\" childless";
    if (*test_sanitizer_runtime())
        test_skip("the sanitizer's runtime would have to be loaded first");
    struct outcome *run = RUN(.argv = ARGS("sh", "-c", script, test_program("hardships"), library),
                              .trace = "t.oclt");
    ck_assert_str_eq(spawn_output(run), "SIGCHLD: no\nchildren: no\n");
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
}

static void lead_a_group(void)
{
    setpgid(0, 0);
}

TEST(a_kill_of_the_whole_group_loses_nothing)
{
    use_fake_driver("");
    struct stepped *program = STEPPED_START(MANY_CHUNKS, .way = WAY_PRELOAD, .trace = "t.oclt",
                                            .before_exec = lead_a_group);
    pid_t writer = stepped_writer("t.oclt");
    for (const int *number = (const int[]){SIGTERM, SIGINT, SIGHUP, SIGTSTP, 0}; *number; number++)
        kill(writer, *number);
    stepped_round(program);
    kill(-program->pid, SIGKILL);
    assert_status(spawn_finish(program->run), 128 + SIGKILL);
    json_t *summary = assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    ck_assert_int_eq(jq_int(summary, "calls/name=clSetKernelArg/count"), 400001);
}

/* A container that ends with the program leaves the writer no longer than that. It is repeated
 * because the reader races with the writer for the news. */
TEST_EACH(a_crash_is_stored_before_the_programs_memory_is_freed, 10)
{
    use_fake_driver("");
    struct outcome *run =
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = HARDSHIP("crash_slowly"));
    assert_status(run, 128 + SIGABRT);
    json_t *summary = assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    ck_assert_int_eq(kill((pid_t)strtol(run->out, NULL, 10), SIGKILL), 0);
    ck_assert_str_eq(jq_text(summary, "verdict/bound"), "crashed");
}

TEST(a_reader_sees_all_that_a_running_program_has_done)
{
    struct stepped *program = start("0");
    for (; program->rounds < 5; stepped_round(program))
        assert_all_launches("t.oclt", (json_int_t)program->rounds * STEPPED_LAUNCHES);
    stepped_finish(program);
}

TEST(a_stopped_writer_costs_calls_which_are_counted)
{
    struct stepped *program = start(OVERFILLS_SPOOL);
    pid_t writer = stepped_writer("t.oclt");
    kill(writer, SIGSTOP);
    stepped_round(program);
    kill(writer, SIGCONT);
    assert_status(OCLTRACE("dump", "--function", "clFinish", "t.oclt"), 0);
    stepped_round(program);
    assert_matches(stepped_finish(program)->err, "\\A.*t\\.oclt.*stuck.*\\n\\z");
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    json_int_t lost = jq_int(summary, "processes/0/lost_calls");
    ck_assert_int_gt(lost, 0);
    ck_assert_int_eq(jq_int(summary, "calls/name=clSetKernelArg/count") + lost +
                         jq_int(summary, "calls/name=clEnqueueNDRangeKernel/count") +
                         jq_int(summary, "calls/name=clFinish/count"),
                     1 + 3 * (4000000 + STEPPED_LAUNCHES + 1));
    ck_assert_int_ge(jq_int(summary, "kernels/0/timed"), 2 * STEPPED_LAUNCHES);
}

TEST(a_killed_writer_leaves_a_sound_trace_that_says_so)
{
    struct stepped *program = start(MANY_CHUNKS);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    kill(stepped_writer("t.oclt"), SIGKILL);
    stepped_round(program);
    assert_contains(stepped_finish(program)->err, "stuck or gone");
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_uint_eq(jq_length(summary, "warnings"), 1);
    ck_assert_str_eq(jq_text(summary, "warnings/0/id"), "cut-off");
    ck_assert_int_eq(jq_int(summary, "kernels/0/launches"), STEPPED_LAUNCHES);
    ck_assert_int_ne(OCLTRACE("audit", "--expect", "gpu", "t.oclt")->status, 0);
}

TEST(thousands_of_threads_can_each_hold_a_chunk)
{
    record(HARDSHIP("lasting_threads", "2000"));
    assert_all_launches("t.oclt", 2000);
}

TEST(the_trace_is_final_once_the_program_has_exited)
{
    record(HARDSHIP("childless", MANY_CHUNKS));
    size_t size;
    const char *bytes = scratch_read("t.oclt", &size);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES); /* which waits for the writer */
    ck_assert_uint_eq(scratch_size("t.oclt"), size);
    ck_assert_mem_eq(scratch_read("t.oclt", NULL), bytes, size);
}

TEST(calls_after_the_librarys_own_exit_handler_are_added)
{
    record(HARDSHIP("work_after_exit", "30"));
    assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    assert_match_count(spawn_output(OCLTRACE("dump", "t.oclt")), "clSetKernelArg", 61);
}
