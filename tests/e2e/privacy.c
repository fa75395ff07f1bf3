/* What the report and a redacted pack leave out. */
#include "common/format/format.h"
#include "common/format/pack_format.h"
#include "support/harness.h"

#include <unistd.h>
#include <zstd.h>

#define PASSWORD "--password=hunter2"
#define KEY_IN_HEX "4b45592d3031"
#define KEY_AS_POINTER "333231302d59454b"
#define IDLE_GPU "platform P\ndevice Slow\ntype cpu\ndevice Fast\n"

static void record(const char *script, const char *const *env)
{
    if (script)
        use_fake_driver(script);
    assert_status(RUN(.way = script ? WAY_PRELOAD : WAY_RUN, .trace = "t.oclt", .env = env,
                      .argv = ARGS(test_program("secrets"), PASSWORD)),
                  0);
}

static void assert_no_secret(const char *text)
{
    assert_lacks(text, "hunter2");
    assert_lacks(text, KEY_IN_HEX);
    assert_lacks(text, KEY_AS_POINTER);
    assert_lacks(text, "KEY-01");
}

TEST_EACH(the_page_has_no_secret_unless_asked, 2)
{
    record(_i ? IDLE_GPU : NULL, NULL);
    const char *page = spawn_output(OCLTRACE("report", "-o-", "t.oclt"));
    assert_no_secret(page);
    assert_contains(page, "clSetKernelArg(kernel#1(seal), 99, 32, &lt;left out&gt;)");
    assert_contains(page, "87654321");
    assert_matches(page, "<pre class='command'>[^<]+/secrets\\S* \\.\\.\\.</pre>");
    if (_i)
        assert_matches(page, "ocltrace run --device gpu -- [^<]+/secrets\\S* \\.\\.\\.</pre>");

    page = spawn_output(OCLTRACE("report", "--with-arguments", "-o-", "t.oclt"));
    assert_matches(page, "/secrets\\S* " PASSWORD "</pre>");
    assert_contains(page, KEY_IN_HEX);
    assert_contains(page, KEY_AS_POINTER);
}

TEST(the_page_never_has_a_buffers_contents)
{
    record("", ARGS("OCLTRACE_DATA=1"));
    size_t size;
    const char *trace = scratch_read("t.oclt", &size);
    ck_assert_ptr_nonnull(memmem(trace, size, "DATA-OF-A", strlen("DATA-OF-A")));
    assert_no_secret(spawn_output(OCLTRACE("report", "-o-", "t.oclt")));
    const char *page = spawn_output(OCLTRACE("report", "--with-arguments", "-o-", "t.oclt"));
    assert_lacks(page, "DATA-OF-A");
    assert_lacks(page, "444154412d4f46");
}

TEST(a_source_that_the_program_asks_for_goes_with_the_others)
{
    record("", NULL);
    assert_match_count(spawn_output(OCLTRACE("report", "-o-", "t.oclt")), "void seal", 2);
    assert_lacks(spawn_output(OCLTRACE("report", "--no-sources", "-o-", "t.oclt")), "void seal");
}

TEST(arguments_in_the_title_of_a_process_are_left_out_too)
{
    record("", ARGS("TITLE=1"));
    assert_contains(OCLTRACE("summary", "t.oclt")->out, "secrets " PASSWORD);
    assert_no_secret(spawn_output(OCLTRACE("report", "-o-", "t.oclt")));
}

/* A pack's blocks, joined. The header is followed by the size of its one trace. */
static GBytes *unpack(const char *path)
{
    size_t size, at = sizeof(struct pack_header) + sizeof(uint64_t);
    const char *pack = scratch_read(path, &size);
    GByteArray *all = g_byte_array_new();
    for (uint32_t stored; at < size; at += stored) {
        static guint8 block[PACK_BLOCK_SIZE];
        memcpy(&stored, pack + at, sizeof stored);
        at += sizeof stored;
        size_t length = ZSTD_decompress(block, sizeof block, pack + at,
                                        ZSTD_findFrameCompressedSize(pack + at, stored));
        ck_assert(!ZSTD_isError(length));
        g_byte_array_append(all, block, (guint)length);
    }
    return test_keep(g_byte_array_free_to_bytes(all));
}

static bool holds(GBytes *bytes, const char *text)
{
    return memmem(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), text, strlen(text));
}

static void redact(const char *trace)
{
    static const char *const secrets[] = {"hunter2", "KEY-01", "DATA-OF-A"};
    remove("r.oclt");
    assert_status(OCLTRACE("pack", "--redact", "-o", "r.oclt", trace), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++)
        ck_assert_msg(!holds(unpack("r.oclt"), secrets[i]), "the pack holds %s", secrets[i]);
}

static void assert_same_answers(const char *trace)
{
    static const char *const commands[] = {"summary", "top", "check"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        struct outcome *whole = OCLTRACE(commands[i], trace),
                       *cut = OCLTRACE(commands[i], "r.oclt");
        g_autoptr(GRegex) value =
            g_regex_new("x\"[0-9a-f]+\"[.]*|\\[0x333231.*?\\]|<unread>| +", 0, 0, NULL);
        ck_assert_int_eq(cut->status, whole->status);
        ck_assert_str_eq(test_keep(g_regex_replace(value, cut->out, -1, 0, "", 0, NULL)),
                         test_keep(g_regex_replace(value, whole->out, -1, 0, "", 0, NULL)));
        assert_lacks(cut->err, "damaged");
    }
}

/* The old name's last part, to which libc points, begins at each place in the title in turn. */
TEST(a_title_that_is_written_over_the_name_leaves_no_argument_behind)
{
    use_fake_driver("");
    ck_assert_int_eq(symlink(test_program("secrets"), "secrets"), 0);
    g_autoptr(GString) path = g_string_new("./secrets");
    for (int i = 0; i < 6; i++, g_string_insert_c(path, 1, '/')) {
        remove("t.oclt");
        assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                          .env = ARGS("NEW_TITLE=srv -p=hunter2"),
                          .argv = ARGS(path->str, PASSWORD)),
                      0);
        const char *page = spawn_output(OCLTRACE("report", "-o-", "t.oclt"));
        assert_no_secret(page);
        assert_contains(page, "thread 1 (srv)");
        redact("t.oclt");
        struct outcome *summary = OCLTRACE("summary", "r.oclt");
        assert_matches(summary->out, "\\Asecrets ");
        assert_lacks(summary->err, "damaged");
    }
}

/* These are the lists of docs/report.md. */
TEST(what_is_said_to_go_is_gone_and_what_is_said_to_stay_is_there)
{
    static const char *const gone[] = {"TOKEN-VALUE", "WRAPPED-VALUE", "NOISE-PRINTED"};
    static const char *const kept[] = {"-DOPTION_MARK", "void seal"};
    struct outcome *run =
        RUN(.way = WAY_RUN, .trace = "t.oclt",
            .env = ARGS("TOKEN=TOKEN-VALUE", "LD_LIBRARY_PATH=/library-mark"),
            .run_options =
                ARGS("--data", "--capture=seal", "--stacks", "--build-options=-DOPTION_MARK"),
            .argv = ARGS("env", "WRAPPED=WRAPPED-VALUE", test_program("secrets"), PASSWORD));
    assert_contains(run->out, "NOISE-PRINTED");
    const char *page = spawn_output(OCLTRACE("report", "-o-", "t.oclt"));
    assert_no_secret(page);
    redact("t.oclt");
    for (size_t i = 0; i < G_N_ELEMENTS(gone); i++)
        ck_assert_msg(!holds(unpack("r.oclt"), gone[i]) && !strstr(page, gone[i]), "%s", gone[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        ck_assert_msg(holds(unpack("r.oclt"), kept[i]) && strstr(page, kept[i]), "%s", kept[i]);
    ck_assert(holds(unpack("r.oclt"), "/library-mark"));
    assert_lacks(page, "/library-mark");

    remove("t.oclt");
    record("message clEnqueueFillBuffer DRIVER-MARK", NULL);
    redact("t.oclt");
    ck_assert(holds(unpack("r.oclt"), "DRIVER-MARK"));
    assert_contains(spawn_output(OCLTRACE("report", "-o-", "t.oclt")), "DRIVER-MARK");
}

TEST(a_redacted_pack_has_no_secret_and_opens_in_every_command)
{
    record(NULL, ARGS("OCLTRACE_CAPTURE=seal"));
    assert_status(OCLTRACE("pack", "-o", "whole.oclt", "t.oclt"), 0);
    GBytes *whole = unpack("whole.oclt");
    ck_assert(holds(whole, PASSWORD) && holds(whole, "KEY-01") && holds(whole, "DATA-OF-A"));
    assert_status(OCLTRACE("replay", "whole.oclt"), 0);

    redact("whole.oclt");
    assert_same_answers("t.oclt");
    const char *calls = spawn_output(OCLTRACE("dump", "r.oclt"));
    assert_contains(calls, "(seal), 1, 32, <unread>)");
    assert_contains(calls, "87654321");
    assert_status(OCLTRACE("audit", "--no-probe", "--expect", "cpu", "r.oclt"), 0);
    assert_matches(spawn_output(OCLTRACE("diff", "r.oclt", "t.oclt")), "/secrets'? \\.\\.\\.");
    assert_contains(spawn_output(OCLTRACE("report", "-o-", "r.oclt")), "kernel void seal");
    assert_status(OCLTRACE("export", "-o", "r.sqlite", "r.oclt"), 0);
    assert_status(OCLTRACE("extract", "r.oclt"), 0);
    struct outcome *replay = OCLTRACE("replay", "r.oclt");
    assert_status(replay, 2);
    assert_contains(replay->err, "redacted");
}

TEST(the_examples_in_the_totals_are_private_too)
{
    use_fake_driver("");
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                      .env = ARGS("OCLTRACE_MAX_SIZE=1M", "OCLTRACE_RING=1"),
                      .argv = ARGS(test_program("secrets"), PASSWORD, "60000")),
                  0);
    struct outcome *check = OCLTRACE("check", "t.oclt");
    assert_contains(check->err, "no longer has the details");
    assert_contains(check->out, KEY_IN_HEX);
    assert_no_secret(spawn_output(OCLTRACE("report", "-o-", "t.oclt")));
    redact("t.oclt");
    assert_same_answers("t.oclt");
}

TEST(damage_lets_no_secret_through_and_is_still_reported)
{
    record("", NULL);
    size_t size;
    char *bytes = (char *)scratch_read("t.oclt", &size);
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    for (int round = 0; round < 40; round++) {
        size_t at = (size_t)g_rand_int_range(random, sizeof(struct file_header), (gint32)size);
        bytes[at] ^= 4;
        ck_assert(g_file_set_contents("d.oclt", bytes, (gssize)(round % 8 ? size : at), NULL));
        bytes[at] ^= 4;
        redact("d.oclt");
        if (match_count(OCLTRACE("dump", "d.oclt")->err, "damaged|cut short"))
            assert_matches(OCLTRACE("dump", "r.oclt")->err, "damaged|cut short");
    }
}

TEST(a_trace_of_the_first_format_is_redacted_too)
{
    const char *trace = test_source_path("tests/data/version1_capture.oclt");
    redact(trace);
    assert_same_answers(trace);
    assert_contains(OCLTRACE("replay", "r.oclt")->err, "redacted");
}
