/* The trace's file: where it goes, who shares it, and what happens when it cannot be written. */
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define LAUNCHES(count) ARGS(test_program("launches"), count)

/* Enough that the trace outgrows ROOM_KIB several times over. */
#define MANY_CALLS "400000"
enum { ROOM_KIB = 512 };

static struct outcome *run_quietly(const char *const *command, enum way way, const char *trace)
{
    return RUN(.argv = command, .way = way, .trace = trace, .env = ARGS("OCLTRACE_QUIET=1"));
}

static void assert_carried_on(const struct outcome *run, const char *cause)
{
    assert_status(run, 0);
    assert_contains(run->out, "counter=");
    assert_line_count(run->err, 1);
    assert_matches(run->err, cause);
}

/* The details of some calls are gone, and the totals have them all. */
static void assert_loss_is_told(const char *trace, const char *cause)
{
    const char *const *command = ARGS(test_program("habits"), "many_calls", MANY_CALLS);
    assert_status(run_quietly(command, WAY_PRELOAD, "whole.oclt"), 0);
    json_t *summary = OCLTRACE_JSON("summary", trace);
    ck_assert_int_gt(jq_int(summary, "processes/0/overwritten_calls"), 0);
    ck_assert_int_eq(jq_sum(summary, "calls", "count"),
                     jq_sum(OCLTRACE_JSON("summary", "whole.oclt"), "calls", "count"));
    assert_matches(jq_text(summary, "warnings/id=ring/message"), cause);
}

TEST(the_default_is_named_for_the_program_and_private)
{
    use_fake_driver("");
    struct outcome *run = RUN(.argv = LAUNCHES("1"), .way = WAY_PRELOAD);
    struct stat status;
    ck_assert_str_eq(scratch_find("*"), test_format("launches.%d.oclt", run->pid));
    ck_assert_int_eq(stat(scratch_find("*"), &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0600);
}

TEST_EACH(a_program_with_no_opencl_leaves_nothing, 2)
{
    struct outcome *run =
        RUN(.argv = ARGS(test_program("scenarios"), "--list"), .way = WAY_PRELOAD + _i);
    assert_status(run, 0);
    ck_assert_str_eq(run->err, "");
    ck_assert_uint_eq(scratch_count("*"), 0);
}

/* Process N of `count` launched N times, and the others `rest` times in all. */
static void assert_kept_apart(json_t *summary, int count, int others, int rest)
{
    ck_assert_uint_eq(jq_length(summary, "processes"), count + others);
    ck_assert_int_eq(jq_sum(summary, "kernels", "launches"), count * (count + 1) / 2 + rest);
    ck_assert_int_eq(jq_sum(summary, "kernels", "timed"), count * (count + 1) / 2 + rest);
    for (int i = 0; i < count + others; i++) {
        json_t *process = jq_get(summary, "processes/%d", i);
        ck_assert(jq_bool(process, "complete"));
        ck_assert_ptr_eq(jq_get(summary, "processes/pid=%lld", jq_int(process, "pid")), process);
    }
}

TEST_EACH(many_copies_at_once_share_one_file, 2)
{
    enum { COPIES = 24 };
    struct outcome *runs[COPIES];
    use_fake_driver("");
    for (int i = 0; i < COPIES; i++)
        runs[i] = START(.argv = LAUNCHES(test_format("%d", i + 1)), .way = WAY_PRELOAD + _i,
                        .trace = "t.oclt");
    for (int i = 0; i < COPIES; i++)
        assert_status(spawn_finish(runs[i]), 0);
    assert_kept_apart(OCLTRACE_JSON("summary", scratch_find("*")), COPIES, 0, 0);
}

TEST_EACH(forked_workers_share_one_file, 2)
{
    use_fake_driver("");
    assert_status(
        run_quietly(ARGS(test_program("habits"), "fork_workers", "8"), WAY_PRELOAD + _i, "t.oclt"),
        0);
    json_t *summary = OCLTRACE_JSON("summary", scratch_find("*"));
    assert_kept_apart(summary, 8, 1, 200);
    ck_assert_uint_eq(jq_length(summary, "kernels"), 1);
    ck_assert_str_eq(jq_text(summary, "kernels/name=sc_add/device"), "Fake GPU");
}

TEST_EACH(a_foreign_file_is_left_as_it_was, 2)
{
    const char *contents = _i ? "x" : g_strnfill(100000, 't');
    use_fake_driver("");
    scratch_write("thesis.txt", contents);
    assert_carried_on(run_quietly(LAUNCHES("1"), WAY_PRELOAD, "thesis.txt"),
                      "thesis\\.txt.*trace.*untraced");
    ck_assert_str_eq(scratch_read(scratch_find("*"), NULL), contents);
}

TEST_EACH(an_unwritable_path_gets_one_line, 4)
{
    static const char *const cases[][2] = {
        {"file/t.oclt", "file/t\\.oclt: Not a directory"},
        {"/proc/t.oclt", "/proc/t\\.oclt: "},
        {"directory", "directory: "},
        {"pipe", "pipe: "},
    };
    use_fake_driver("");
    scratch_write("file", "");
    ck_assert_int_eq(mkdir("directory", 0755) | mkfifo("pipe", 0644), 0);
    assert_carried_on(run_quietly(LAUNCHES("1"), WAY_PRELOAD, cases[_i][0]), cases[_i][1]);
}

static rlim_t size_limit;

static void limit_file_size(void)
{
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size_limit, size_limit});
}

static struct outcome *run_with_size_limit(rlim_t limit)
{
    use_fake_driver("");
    size_limit = limit;
    return RUN(.argv = ARGS(test_program("habits"), "many_calls", MANY_CALLS), .way = WAY_PRELOAD,
               .trace = "t.oclt", .env = ARGS("OCLTRACE_QUIET=1"), .before_exec = limit_file_size);
}

TEST(a_file_size_limit_does_not_kill_the_program)
{
    assert_carried_on(run_with_size_limit(ROOM_KIB * 1024), "t\\.oclt.*limit");
    assert_loss_is_told("t.oclt", "limit");
}

TEST_EACH(nor_does_a_limit_too_low_for_any_trace, 3)
{
    static const rlim_t limits[] = {0, 40, 1000};
    assert_carried_on(run_with_size_limit(limits[_i]), "t\\.oclt");
}

static void filter_system_calls(struct sock_filter *rules, unsigned short count)
{
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){count, rules});
}

/* Has the kernel refuse this process and its writer any write past ROOM_KIB. */
static void run_out_of_blocks(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pwrite64, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, ROOM_KIB * 1024, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSPC),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    filter_system_calls(rules, G_N_ELEMENTS(rules));
}

/* As some network and FUSE mounts do: no shared mapping, no locks and no links. */
static void refuse_niceties(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_linkat, 6, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETLK, 3, 4),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mmap, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[3])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, MAP_SHARED, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    filter_system_calls(rules, G_N_ELEMENTS(rules));
}

TEST(a_file_system_needs_only_reads_and_writes)
{
    use_fake_driver("");
    assert_status(RUN(.argv = ARGS(test_program("habits"), "fork_workers", "8"), .way = WAY_PRELOAD,
                      .trace = "t.oclt", .before_exec = refuse_niceties),
                  0);
    assert_kept_apart(OCLTRACE_JSON("summary", scratch_find("*")), 8, 1, 200);
}

TEST(a_full_disk_does_not_kill_the_program)
{
    use_fake_driver("");
    struct outcome *run =
        RUN(.argv = ARGS(test_program("habits"), "many_calls", MANY_CALLS), .way = WAY_PRELOAD,
            .trace = "t.oclt", .env = ARGS("OCLTRACE_QUIET=1"), .before_exec = run_out_of_blocks);
    assert_carried_on(run, "t\\.oclt.*(full|No space)");
    assert_loss_is_told("t.oclt", "full");
}

/* A tmpfs in a mount namespace of the test's own, which not every container allows. */
TEST(nor_does_a_real_small_disk)
{
    const char *mount =
        test_format("mkdir -p disk && mount -t tmpfs -o size=%dk none disk", ROOM_KIB);
    if (RUN(.argv = ARGS("unshare", "-rm", "sh", "-c", mount))->status != 0)
        test_skip("this user cannot mount a small disk");
    use_fake_driver("");
    const char *script =
        test_format("%s && \"$0\" many_calls " MANY_CALLS " && cp disk/t.oclt .", mount);
    const char *const *command = ARGS("unshare", "-rm", "sh", "-c", script, test_program("habits"));
    assert_carried_on(run_quietly(command, WAY_LAYER, "disk/t.oclt"), "t\\.oclt.*(full|No space)");
    assert_loss_is_told("t.oclt", "full");
}
