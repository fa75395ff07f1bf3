/* ocltrace pack, and the example of the reader API. */
#include "support/harness.h"

#include <signal.h>
#include <sys/stat.h>

static void record_three(void)
{
    use_fake_driver("");
    scratch_write("runs/README", "");
    for (int i = 1; i <= 3; i++)
        assert_status(RUN(.argv = ARGS(test_program("launches"), test_format("%d00", i)),
                          .way = WAY_PRELOAD, .trace = "runs/%p.oclt"),
                      0);
}

TEST(a_pack_reads_like_its_traces_and_can_be_packed_again)
{
    record_three();
    assert_contains(spawn_output(OCLTRACE("pack", "runs")), "pack.oclt: 3 processes");
    assert_status(OCLTRACE("pack", "-o", "again.oclt", "--level", "9", "pack.oclt"), 0);
    const char *expected = spawn_output(OCLTRACE("dump", "runs"));
    assert_match_count(expected, "^[\\d.]+ \\[p3 t1\\] clEnqueueNDRangeKernel", 300);
    ck_assert(g_str_equal(spawn_output(OCLTRACE("dump", "pack.oclt")), expected));
    ck_assert(g_str_equal(spawn_output(OCLTRACE("dump", "again.oclt")), expected));

    struct stat file;
    ck_assert_int_eq(stat("pack.oclt", &file), 0);
    ck_assert_int_eq(file.st_mode & 0777, 0600);

    const char *slowest =
        spawn_output(RUN(.argv = ARGS(test_build_path("examples/slowest"), "pack.oclt")));
    assert_match_count(slowest, "^pid \\d+: \\d{3} calls; the slowest is cl\\w+$", 3);
}

TEST(the_process_that_lists_the_devices_is_not_counted)
{
    use_fake_driver("");
    assert_status(OCLTRACE("run", "-o", "t.oclt", "--", test_program("launches"), "1"), 0);
    assert_contains(spawn_output(OCLTRACE("pack", "t.oclt")), "pack.oclt: 1 process,");
}

TEST(a_pack_never_replaces_a_file)
{
    record_three();
    struct outcome *pack = OCLTRACE("pack", "-o", scratch_write("mine", "precious"), "runs");
    assert_status(pack, 2);
    assert_contains(pack->err, "the file exists");
    ck_assert_str_eq(scratch_read("mine", NULL), "precious");
}

/* Unlike Ctrl-C, this signal is sure to come in the middle. */
TEST(a_pack_that_a_signal_ends_leaves_no_file_in_the_way_of_the_next)
{
    record_three();
    const char *script = "ulimit -c 0; ulimit -f 1; exec \"$0\" pack -o p.oclt runs";
    ck_assert_int_eq(RUN(.argv = ARGS("sh", "-c", script, test_tool()))->signal, SIGXFSZ);
    ck_assert(!scratch_exists("p.oclt"));
}
