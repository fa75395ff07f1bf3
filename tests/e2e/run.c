/* `ocltrace run`: the command must not be able to tell it from its usual parent. */
#include "support/fake_driver.h"
#include "support/harness.h"

#include <sys/statvfs.h>

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAUNCHES test_program("launches")

static json_int_t launches_in(const char *trace)
{
    return jq_sum(OCLTRACE_JSON("summary", trace), "kernels", "launches");
}

TEST(the_verdict_follows_on_stderr)
{
    struct outcome *run = OCLTRACE("run", "--", LAUNCHES, "3");
    ck_assert_str_eq(spawn_output(run), "counter=3\n");
    assert_matches(run->err, "^Bound by ");
    assert_matches(run->err, "^  sc_add +3 ");
    const char *trace = scratch_find("launches.*.oclt");
    json_t *summary = OCLTRACE_JSON("summary", trace);
    ck_assert_uint_eq(jq_length(summary, "processes"), 1);
    assert_contains(run->err, test_format("ocltrace summary launches.%lld.oclt\n",
                                          jq_int(summary, "processes/0/pid")));
}

TEST(a_failed_build_is_told_once)
{
    use_fake_driver("build_error \"no doubles\"\n");
    const char *told = OCLTRACE("run", LAUNCHES, "1")->err;
    assert_contains(told, "A build of launches failed");
    assert_lacks(told, "1 build failed");
    assert_contains(OCLTRACE("summary")->out, "1 build failed");
}

TEST(quiet_is_silent_and_log_is_not)
{
    use_fake_driver("");
    ck_assert_str_eq(OCLTRACE("run", "-q", LAUNCHES, "2")->err, "");
    struct outcome *run = OCLTRACE("run", "--log", LAUNCHES, "2");
    assert_match_count(run->err, " clEnqueueNDRangeKernel\\(", 2);
    assert_lacks(run->err, "OCLTRACE_LOG");
}

TEST(children_share_one_file_wherever_they_go)
{
    use_fake_driver("");
    scratch_write("50% done/keep", "");
    ck_assert_int_eq(chdir("50% done"), 0);
    assert_status(OCLTRACE("run", "-o", "t.%p.oclt", "sh", "-c", "\"$0\" 2; cd /; \"$0\" 3; exit 7",
                           LAUNCHES),
                  7);
    ck_assert_int_eq(launches_in(scratch_find("*.oclt")), 5);
}

TEST(a_run_inside_a_run_joins_its_trace)
{
    use_fake_driver("");
    assert_status(OCLTRACE("run", "-o", "t.oclt", "sh", "-c", "\"$0\" 2; \"$1\" run \"$0\" 3",
                           LAUNCHES, test_tool()),
                  0);
    ck_assert_int_eq(launches_in(scratch_find("*")), 5);
}

TEST(an_earlier_trace_becomes_old)
{
    use_fake_driver("");
    for (int launches = 1; launches <= 3; launches++)
        assert_status(OCLTRACE("run", "-qo", "t.oclt", LAUNCHES, test_format("%d", launches)), 0);
    ck_assert_int_eq(launches_in("t.oclt"), 3);
    ck_assert_int_eq(launches_in("t.oclt.old"), 2);
    assert_status(OCLTRACE("run", "-o", "t.oclt", "./no-such-program"), 127);
    ck_assert_int_eq(launches_in("t.oclt"), 3);
}

static const char *rerun(int launches, const char *options)
{
    struct outcome *run = OCLTRACE("run", options, "t.oclt", LAUNCHES, test_format("%d", launches));
    assert_status(run, 0);
    return run->err;
}

TEST(older_traces_stay_until_there_are_too_many_and_none_goes_unnamed)
{
    use_fake_driver("");
    assert_lacks(rerun(1, "-o"), "earlier");
    assert_contains(rerun(2, "-o"), "the earlier t.oclt is now t.oclt.old\n");
    assert_contains(rerun(3, "-o"), "is now t.oclt.old, and the one before it t.oclt.old.1\n");
    for (int launches = 4; launches <= 10; launches++)
        ck_assert_str_eq(rerun(launches, "-qo"), "");
    for (int launches = 1; launches <= 8; launches++)
        ck_assert_int_eq(launches_in(test_format("t.oclt.old.%d", launches)), launches);

    assert_matches(rerun(11, "-qo"),
                   "\\Aocltrace: removed the earlier trace t.oclt.old.1, .*\n\\z");
    ck_assert(!scratch_exists("t.oclt.old.1"));
    ck_assert_int_eq(launches_in("t.oclt.old.2"), 2);
    ck_assert_int_eq(launches_in("t.oclt.old.9"), 9);
    ck_assert_int_eq(launches_in("t.oclt.old"), 10);
}

TEST(an_older_trace_that_would_crowd_the_disk_goes_alone)
{
    use_fake_driver("");
    scratch_write("t.oclt.old.1", "precious");
    for (int launches = 1; launches <= 3; launches++)
        rerun(launches, "-qo");
    struct statvfs disk;
    ck_assert_int_eq(statvfs(".", &disk), 0);
    if (truncate("t.oclt.old", (off_t)(disk.f_bavail * disk.f_frsize / 2)) != 0)
        test_skip("the file system takes no sparse file of that size");
    assert_matches(rerun(4, "-qo"), "removed the earlier trace t.oclt.old.3, .* room");
    ck_assert(!scratch_exists("t.oclt.old.3"));
    ck_assert_int_eq(launches_in("t.oclt.old.2"), 1);
    ck_assert_str_eq(scratch_read("t.oclt.old.1", NULL), "precious");
}

TEST_EACH(what_is_not_a_trace_is_never_moved_or_replaced, 2)
{
    use_fake_driver("");
    if (_i)
        OCLTRACE("run", "-o", "notes", LAUNCHES, "1");
    const char *precious = scratch_write(_i ? "notes.old" : "notes", "precious");
    struct outcome *run = OCLTRACE("run", "-o", "notes", "echo", "started");
    assert_status(run, 2);
    assert_contains(run->err, "not a trace");
    ck_assert_str_eq(run->out, "");
    ck_assert_str_eq(scratch_read(precious, NULL), "precious");
}

TEST(the_output_may_be_a_directory_or_an_empty_file)
{
    use_fake_driver("");
    OCLTRACE("run", "-o", scratch_write("traces/empty", ""), LAUNCHES, "2");
    OCLTRACE("run", "-o", "traces", LAUNCHES, "3");
    ck_assert_int_eq(launches_in("traces/empty"), 2);
    ck_assert_int_eq(launches_in(scratch_find("traces/launches.*.oclt")), 3);
}

static const struct {
    const char *option, *variable, *message;
} refusals[] = {
    {"--timing=samled", NULL, "'sampled'"},
    {"--max-sise=1M", NULL, "--max-size"},
    {"--output=missing/t.oclt", NULL, "No such file or directory"},
    {"--output=", NULL, "needs a value"},
    {"-q", "OCLTRACE_OUPUT=x", "OCLTRACE_OUTPUT"},
    {"-q", "OCLTRACE_MAX_SIZE=lots", "OCLTRACE_MAX_SIZE=lots"},
};

TEST_EACH(a_bad_setting_stops_the_command_from_starting, G_N_ELEMENTS(refusals))
{
    struct outcome *run =
        RUN(.env = ARGS(refusals[_i].variable),
            .argv = ARGS(test_tool(), "run", refusals[_i].option, "echo", "started"));
    assert_status(run, 2);
    assert_line_count(run->err, 1);
    assert_contains(run->err, refusals[_i].message);
    ck_assert_str_eq(run->out, "");
}

TEST(options_beat_variables_and_end_at_the_command)
{
    struct outcome *run = RUN(.env = ARGS("OCLTRACE_TIMING=wrong"),
                              .argv = ARGS(test_tool(), "run", "--timing", "OFF", "sh", "-c",
                                           "echo $OCLTRACE_TIMING $0", "--help"));
    ck_assert_str_eq(spawn_output(run), "OFF --help\n");
}

TEST(each_reason_for_no_trace_has_its_message)
{
    assert_contains(OCLTRACE("run", "true")->err, "true made no OpenCL call");
    ck_assert_uint_eq(scratch_count("*"), 0);
    /* Ubuntu's ldconfig is a script around the real one. */
    const char *ldconfig =
        scratch_exists("/sbin/ldconfig.real") ? "/sbin/ldconfig.real" : "/sbin/ldconfig";
    assert_contains(OCLTRACE("run", "-q", ldconfig, "--version")->err, "statically linked");

    struct outcome *run = OCLTRACE("run", scratch_write("./text", ""));
    assert_status(run, 126);
    assert_contains(run->err, "not executable");
    run = OCLTRACE("run", "text");
    assert_status(run, 127);
    assert_contains(run->err, "./text");
    run = OCLTRACE("run", scratch_copy(scratch_write("source", "#!/no/such/shell\n"), "./script"));
    assert_status(run, 127);
    assert_line_count(run->err, 1);
    assert_contains(run->err, "interpreter");
}

TEST(a_missing_32_bit_library_is_named_as_the_reason)
{
    const char *program = test_build_path("tests/reach/i686/host");
    if (!scratch_exists(program))
        test_skip("this build has no 32-bit programs");
    scratch_copy(test_library(), "alone/libocltrace.so");
    const char *tool = scratch_copy(test_tool(), "alone/ocltrace");
    assert_contains(RUN(.argv = ARGS(tool, "run", program))->err, "without its 32-bit library");
    assert_contains(OCLTRACE("run", program)->err, "made no OpenCL call");
}

TEST(a_small_stack_limit_leaves_run_its_verdict)
{
    use_fake_driver("");
    const struct outcome *run =
        RUN(.argv = ARGS("sh", "-c", "ulimit -s 80 && exec \"$@\"", "sh", test_tool(), "run",
                         test_program("launches"), "100"));
    assert_status(run, 0);
    assert_contains(run->err, "Bound by");
}

TEST(a_setuid_program_is_named_as_the_reason)
{
    const char *program = scratch_copy("/bin/true", "./privileged");
    if (chown(program, getuid() + 1, (gid_t)-1) != 0 || chmod(program, 04755) != 0)
        test_skip("only root can give a file away");
    assert_contains(OCLTRACE("run", program)->err, "is setuid");
}

TEST(the_users_own_libraries_and_sanitizer_options_stay)
{
    struct outcome *run = RUN(.way = WAY_RUN, .argv = ARGS("env"),
                              .env = ARGS("OPENCL_LAYERS=own.so", "ASAN_OPTIONS=exitcode=3"));
    assert_matches(run->out, "^OPENCL_LAYERS=[^:]*libocltrace.so:(.*:)?own.so$");
    assert_matches(run->out, "^ASAN_OPTIONS=verify_asan_link_order=0:.*exitcode=3");
}

TEST_EACH(a_signal_reaches_the_command, 11)
{
    int number = (int[]){SIGTERM,  SIGINT,  SIGHUP,   SIGUSR1, SIGPWR, SIGRTMIN,
                         SIGRTMAX, SIGTSTP, SIGWINCH, SIGSEGV, SIGPIPE}[_i];
    const char *script =
        test_format("trap 'exit 9' %d; echo ready; while sleep 0.05; do :; done", number);
    struct outcome *run = START(.way = WAY_RUN, .argv = ARGS("sh", "-c", script));
    spawn_await_output(run, "ready");
    kill(run->pid, number);
    assert_status(spawn_finish(run), 9);
}

/* The kernel drops SIGTSTP for a process group that no shell could continue. */
static void lead_a_job(void)
{
    setpgid(0, 0);
}

static struct outcome *start_sleeper(pid_t *sleeper)
{
    struct outcome *run = START(.way = WAY_RUN, .before_exec = lead_a_job, .timeout_s = 20,
                                .argv = ARGS("sh", "-c", "echo $$ ready; exec sleep 600"));
    spawn_await_output(run, "ready");
    *sleeper = (pid_t)g_ascii_strtoll(run->out, NULL, 10);
    return run;
}

static void await_state(pid_t pid, char state)
{
    const char *path = test_format("/proc/%d/stat", pid), *wanted = test_format(") %c ", state);
    for (int tries = 0; !strstr(scratch_read(path, NULL), wanted); tries++) {
        ck_assert_msg(tries < 2000, "%s", scratch_read(path, NULL));
        g_usleep(5000);
    }
}

/* The run is over only when all who hold its output have ended. */
TEST(killing_the_tool_kills_the_command)
{
    pid_t sleeper;
    struct outcome *run = start_sleeper(&sleeper);
    kill(run->pid, SIGKILL);
    ck_assert_int_eq(spawn_finish(run)->signal, SIGKILL);
}

TEST(the_tool_and_the_command_stop_and_continue_together)
{
    pid_t sleeper;
    struct outcome *run = start_sleeper(&sleeper);
    for (int round = 0; round < 2; round++) {
        kill(run->pid, SIGTSTP);
        await_state(sleeper, 'T');
        await_state(run->pid, 'T');
        kill(run->pid, SIGCONT);
        await_state(sleeper, 'S');
    }
    kill(sleeper, SIGSTOP);
    await_state(sleeper, 'T');
    kill(sleeper, SIGKILL);
    assert_contains(spawn_finish(run)->err, "signal 9");
}

TEST(a_command_that_is_killed_still_gets_its_verdict)
{
    use_fake_driver("kill clFinish");
    struct outcome *run = OCLTRACE("run", LAUNCHES, "2");
    ck_assert_int_eq(run->signal, SIGKILL);
    assert_contains(run->err, "was killed by signal 9");
    assert_matches(run->err, "in\\s+clFinish");
}

static void ignore_and_block_signals(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
}

TEST(the_command_inherits_signals_descriptors_and_input)
{
    const char *const *probes[] = {ARGS("grep", "^Sig[BI]", "/proc/self/status"),
                                   ARGS("ls", "/proc/self/fd"), ARGS("cat")};
    for (size_t i = 0; i < G_N_ELEMENTS(probes); i++)
        assert_same_behaviour(
            RUN(.argv = probes[i], .input = "typed", .before_exec = ignore_and_block_signals),
            RUN(.argv = probes[i], .input = "typed", .before_exec = ignore_and_block_signals,
                .way = WAY_RUN));
}

TEST_EACH(a_moved_tool_finds_its_library, 2)
{
    use_fake_driver("");
    const char *place = _i ? "my tools: new" : "tools";
    scratch_copy(test_library(), test_format("%s/libocltrace.so", place));
    const char *tool = scratch_copy(test_tool(), scratch_path(test_format("%s/ocltrace", place)));
    struct outcome *run = RUN(.env = ARGS(test_format("XDG_CACHE_HOME=%s", scratch_aside("cache"))),
                              .argv = ARGS(tool, "run", "-qo", "t.oclt", LAUNCHES, "2"));
    ck_assert_str_eq(run->err, "");
    ck_assert_int_eq(launches_in("t.oclt"), 2);
}

TEST(ranks_under_mpirun_get_a_trace_each)
{
    g_autofree char *launcher = g_find_program_in_path("mpirun.mpich");
    if (!launcher)
        test_skip("MPICH is not installed");
    use_fake_driver("");
    struct outcome *run =
        RUN(.argv = ARGS(launcher, "-n", "3", test_tool(), "run", "-o", "t.oclt", LAUNCHES, "2"));
    assert_status(run, 0);
    assert_match_count(run->err, "^Bound by", 1);
    ck_assert_uint_eq(scratch_count("t.rank[012].oclt"), 3);
    ck_assert_uint_eq(jq_length(OCLTRACE_JSON("summary", "."), "ranks"), 3);
    ck_assert_int_eq(launches_in("."), 6);
}

static const struct {
    const char *variables[4], *given, *made;
} launchers[] = {
    {{"OMPI_COMM_WORLD_RANK=12"}, "t.oclt", "t.rank12.oclt"},
    {{"PALS_RANKID=12"}, "t.oclt", "t.rank12.oclt"},
    {{"FLUX_TASK_RANK=12", "SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2"}, "t.oclt", "t.rank12.oclt"},
    {{"SLURM_PROCID=12", "SLURM_STEP_NUM_TASKS=16"}, "t-%r.oclt", "t-12.oclt"},
    {{"SLURM_PROCID=0", "SLURM_NTASKS=16"}, "t.oclt", "t.oclt"},
};

TEST_EACH(every_launcher_is_recognised_and_a_batch_script_is_none, G_N_ELEMENTS(launchers))
{
    use_fake_driver("");
    RUN(.way = WAY_RUN, .trace = launchers[_i].given, .argv = ARGS(LAUNCHES, "1"),
        .env = launchers[_i].variables);
    ck_assert_int_eq(launches_in(launchers[_i].made), 1);
}

TEST_EACH(a_path_is_taken_as_it_was_meant, 3)
{
    use_fake_driver("");
    scratch_write("home/keep", "");
    g_setenv("HOME", scratch_path("home"), TRUE);
    if (_i == 2)
        OCLTRACE("run", "--output=~/t.oclt", LAUNCHES, "2");
    else
        RUN(.way = _i ? WAY_RUN : WAY_PRELOAD, .argv = ARGS(LAUNCHES, "2"),
            .env = ARGS("OCLTRACE_OUTPUT=\"~/t.oclt\"\r"));
    ck_assert_int_eq(launches_in("home/t.oclt"), 2);
    assert_status(OCLTRACE("pack", "--output=~/p.oclt", "home/t.oclt"), 0);
    ck_assert_int_eq(launches_in("home/p.oclt"), 2);
}
