/* What others do to a trace, or to its disk, while it is being written. */
#include "common/format/format.h"
#include "support/harness.h"
#include "support/stepped.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#define MANY_CHUNKS "100000"

static struct stepped *start(enum way way, const char *const *settings)
{
    use_fake_driver("");
    return STEPPED_START(MANY_CHUNKS, .way = way, .trace = "t.oclt", .env = settings);
}

static void assert_last_round_has_details(const char *trace)
{
    const char *dump =
        spawn_output(OCLTRACE("dump", "--function", "clEnqueueNDRangeKernel", trace));
    ck_assert_int_ge(match_count(dump, "clEnqueueNDRangeKernel.*sc_add"), STEPPED_LAUNCHES);
}

TEST_EACH(a_trace_that_is_emptied_cut_or_removed_begins_again_with_its_totals, 3)
{
    struct stepped *program = start(WAY_RUN, NULL);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    ck_assert_int_eq(_i == 2 ? unlink("t.oclt") : truncate("t.oclt", _i ? 50000 : 0), 0);
    stepped_round(program);
    struct outcome *run = stepped_finish(program);
    assert_match_count(run->err, "it was truncated, removed or overwritten", 1);
    assert_contains(run->err, "ran kernels on the GPU");
    json_t *summary = assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    ck_assert_int_eq(jq_int(summary, "calls/name=clSetKernelArg/count"), 200001);
    assert_last_round_has_details("t.oclt");
    assert_status(OCLTRACE("extract", "-o", "sources", "t.oclt"), 0);
    assert_contains(scratch_read(scratch_find("sources/*.cl"), NULL), "sc_add");
}

TEST(two_processes_begin_an_emptied_trace_again_together)
{
    struct stepped *programs[] = {start(WAY_PRELOAD, NULL), start(WAY_PRELOAD, NULL)};
    assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    ck_assert_int_eq(truncate("t.oclt", 0), 0);
    for (int i = 0; i < 2; i++)
        stepped_round(programs[i]);
    for (int i = 0; i < 2; i++)
        stepped_finish(programs[i]);
    assert_all_launches("t.oclt", 4 * STEPPED_LAUNCHES);
}

TEST(what_is_written_over_a_trace_is_left_alone)
{
    struct stepped *program = start(WAY_PRELOAD, NULL);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    assert_status(RUN(.argv = ARGS("sh", "-c", "echo thesis >thesis; cp thesis t.oclt")), 0);
    stepped_round(program);
    assert_matches(stepped_finish(program)->err, "overwritten.*counts may be lost");
    ck_assert_str_eq(scratch_read("t.oclt", NULL), "thesis\n");
}

TEST(a_trace_that_goes_with_its_directory_is_not_lost_in_silence)
{
    use_fake_driver("");
    scratch_write("out/other", "");
    struct stepped *program = STEPPED_START("1", .way = WAY_PRELOAD, .trace = "out/t.oclt");
    /* The writer may make the file anew before the directory has gone. */
    assert_status(RUN(.argv = ARGS("sh", "-c", "until rm -r out; do :; done")), 0);
    stepped_round(program);
    assert_matches(stepped_finish(program)->err, "removed.*counts may be lost|after all");
}

TEST(run_says_that_its_trace_was_moved)
{
    struct stepped *program = start(WAY_RUN, NULL);
    ck_assert_int_eq(rename("t.oclt", "moved.oclt"), 0);
    stepped_round(program);
    assert_contains(stepped_finish(program)->err, "t.oclt was moved, removed or emptied");
    assert_all_launches("moved.oclt", 2 * STEPPED_LAUNCHES);
}

TEST_EACH(run_keeps_off_a_path_that_is_being_written, 2)
{
    struct stepped *first = start(_i ? WAY_RUN : WAY_PRELOAD, NULL);
    struct outcome *second =
        RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS(test_program("launches")));
    assert_status(second, 2);
    assert_contains(second->err, "another run is still writing there");
    stepped_finish(first);
    assert_all_launches(scratch_find("*.oclt*"), STEPPED_LAUNCHES);
    assert_status(RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS(test_program("launches"))),
                  0);
}

TEST(and_off_one_whose_run_has_made_no_call_yet)
{
    struct outcome *first = START(.way = WAY_RUN, .trace = "t.oclt",
                                  .argv = ARGS("sh", "-c", "echo up; exec sleep 60"));
    spawn_await_output(first, "up");
    assert_status(RUN(.way = WAY_RUN, .trace = "./t.oclt", .argv = ARGS("true")), 2);
    kill(first->pid, SIGTERM);
    spawn_finish(first);
}

#define SMALL_RING ARGS("OCLTRACE_RING=1", "OCLTRACE_MAX_SIZE=512K")

TEST_EACH(a_strangers_lock_stops_nothing, 2)
{
    int fd = open(scratch_write("t.oclt", ""), O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(
        _i ? fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) : flock(fd, LOCK_SH), 0);
    struct stepped *programs[] = {start(WAY_PRELOAD, SMALL_RING), start(WAY_PRELOAD, SMALL_RING)};
    for (int i = 0; i < 2; i++) {
        stepped_round(programs[i]);
        stepped_finish(programs[i]);
    }
    assert_all_launches("t.oclt", 4 * STEPPED_LAUNCHES);
    assert_last_round_has_details("t.oclt");
}

TEST(nor_does_a_stopped_neighbour)
{
    struct stepped *stopped = start(WAY_PRELOAD, SMALL_RING);
    kill(stopped->pid, SIGSTOP);
    stepped_finish(start(WAY_PRELOAD, SMALL_RING));
    assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    kill(stopped->pid, SIGCONT);
    stepped_finish(stopped);
}

/* The test stands for a neighbour's writer that was frozen at the worst moment. */
TEST(a_writer_that_holds_the_lock_delays_only_the_file)
{
    struct stepped *program = start(WAY_PRELOAD, NULL);
    struct flock lock = {.l_type = F_WRLCK, .l_start = FORMAT_LOCK_SPACE, .l_len = 1};
    int fd = open("t.oclt", O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(fcntl(fd, F_SETLKW, &lock), 0);
    stepped_round(program);
    stepped_finish(program);
    close(fd);
    json_t *summary = assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    ck_assert_uint_eq(jq_length(summary, "warnings"), 0);
    ck_assert(jq_bool(summary, "processes/0/complete"));
}

/* Runs a script on a tmpfs at disk/, in namespaces of its own, which not every container allows.
 * $0 is `hardships`. */
static struct outcome *on_small_disk(const char *size, const char *script)
{
    const char *mount = test_format("mkdir -p disk && mount -t tmpfs -o size=%s none disk", size);
    if (RUN(.argv = ARGS("unshare", "-rm", "sh", "-c", mount))->status != 0)
        test_skip("this user cannot mount a small disk");
    use_fake_driver("");
    const char *whole =
        test_format("set -e; %s; %s; '%s' pack -o t.oclt disk/t.oclt", mount, script, test_tool());
    struct outcome *run =
        RUN(.way = WAY_LAYER, .trace = "disk/t.oclt",
            .argv = ARGS("unshare", "-rm", "sh", "-c", whole, test_program("hardships")));
    assert_status(run, 0);
    return run;
}

#define FILL_DISK "cat /dev/zero >disk/filler || true; "

TEST(by_default_a_trace_leaves_the_program_most_of_its_disk)
{
    struct outcome *run =
        on_small_disk("4m", "\"$0\" childless 1000000; head -c 3000000 /dev/zero >disk/result");
    assert_match_count(run->err, "cannot keep every call.*a quarter of the disk's free space", 1);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    assert_last_round_has_details("t.oclt");
}

TEST(a_disk_that_is_full_for_a_moment_costs_nothing)
{
    on_small_disk("32m",
                  "mkfifo out; \"$0\" stepped " MANY_CHUNKS
                  " >out & exec 3<out; read a <&3; read a <&3; " FILL_DISK
                  "kill -USR1 $!; read a <&3; sleep 0.2; rm disk/filler; kill -USR2 $!; wait $!");
    json_t *summary = assert_all_launches("t.oclt", 2 * STEPPED_LAUNCHES);
    ck_assert_uint_eq(jq_length(summary, "warnings"), 0);
}

TEST(a_process_that_starts_on_a_full_disk_joins_once_there_is_room)
{
    on_small_disk("4m",
                  FILL_DISK "mkfifo out; \"$0\" stepped >out & exec 3<out; read a <&3; read a <&3; "
                            "rm disk/filler; kill -USR2 $!; wait $!");
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
}

TEST(one_that_never_has_room_is_not_passed_over_in_silence)
{
    struct outcome *run =
        on_small_disk("4m", "\"$0\" childless; " FILL_DISK "\"$0\" childless; \"$0\" childless");
    assert_contains(run->err, "even their counts may be lost");
    ck_assert_int_ne(OCLTRACE("audit", "--expect", "gpu", "t.oclt")->status, 0);
}

/* Each has a name and a boot id of its own. */
static struct outcome *start_on_host(const char *host, enum way way)
{
    const char *script =
        test_format("hostname %s && mount --bind %s /proc/sys/kernel/random/boot_id && exec \"$@\"",
                    host, scratch_write(host, host));
    const char *launches = test_program("launches");
    return way == WAY_RUN
               ? START(.argv = ARGS("unshare", "-rmu", "sh", "-c", script, "-", test_tool(), "run",
                                    "-o", "t.oclt", launches, "500"))
               : START(.argv = ARGS("unshare", "-rmu", "sh", "-c", script, "-", launches, "500"),
                       .way = way, .trace = "t.oclt");
}

TEST(hosts_that_start_together_on_one_path_get_a_file_each)
{
    enum { HOSTS = 6 };
    use_fake_driver("");
    if (spawn_finish(start_on_host("trial", WAY_BARE))->status != 0)
        test_skip("this user cannot pose as another host");
    struct outcome *runs[HOSTS];
    for (int i = 0; i < HOSTS; i++)
        runs[i] = start_on_host(test_format("node%d", i), WAY_LAYER);
    for (int i = 0; i < HOSTS; i++)
        assert_status(spawn_finish(runs[i]), 0);
    ck_assert_uint_eq(scratch_count("t*.oclt"), HOSTS);
    assert_all_launches(".", (json_int_t)HOSTS * 500);
}

TEST(run_leaves_another_hosts_live_trace_where_it_is)
{
    use_fake_driver("");
    if (spawn_finish(start_on_host("trial", WAY_BARE))->status != 0)
        test_skip("this user cannot pose as another host");
    struct stepped *here = start(WAY_PRELOAD, NULL);
    assert_contains(spawn_finish(start_on_host("node", WAY_RUN))->err, "summary t.node.oclt");
    stepped_finish(here);
    assert_all_launches("t.oclt", STEPPED_LAUNCHES);
    assert_all_launches("t.node.oclt", 500);
}
