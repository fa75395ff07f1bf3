/* Traces that are small for what they could make a reader do. */
#include "support/harness.h"
#include "support/trace_writer.h"

enum { QUEUE = 0x2000, KERNEL = 0x3000 };

static struct writer *begin(void)
{
    struct writer *writer = test_keep(writer_new());
    writer_process(writer, 1, 100, true);
    return writer;
}

static void launch(struct writer *writer, uint64_t event, uint64_t command)
{
    writer_call(writer, KIND_LAUNCH, writer->ticks + 2, 1, 0);
    writer_handle(writer, QUEUE);
    writer_handle(writer, KERNEL);
    writer_count(writer, 1);
    writer_varint(writer, 1);
    writer_count(writer, 1);
    writer_handle(writer, event);
    writer_varint(writer, EXTRA_COMMAND);
    writer_varint(writer, command);
    writer_end(writer);
}

/* If they did collide, this would run for minutes, and so past the limit on any program. */
TEST(ids_that_differ_only_in_their_high_bits_do_not_collide)
{
    enum { LAUNCHES = 400000 };
    struct writer *writer = begin();
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    for (uint64_t i = 1; i <= LAUNCHES; i++)
        launch(writer, 0, i << 32);
    json_t *summary = OCLTRACE_JSON("summary", writer_save(writer, "t.oclt"));
    ck_assert_int_eq(jq_int(summary, "commands/unfinished"), LAUNCHES);
}

/* "Ez" and "FY" have the same sum in GLib's hash of strings, and so has any row of them. */
TEST(names_that_are_made_to_collide_do_not)
{
    enum { PAIRS = 18 };
    struct writer *writer = begin();
    for (unsigned id = 0; id < 1U << PAIRS; id++) {
        char name[2 * PAIRS + 1], *end = name;
        for (unsigned pair = 0; pair < PAIRS; pair++)
            end = g_stpcpy(end, id >> pair & 1 ? "Ez" : "FY");
        writer_note(writer, "kernel", 0);
        writer_number_field(writer, "id", id + 1);
        writer_text_field(writer, "name", name);
        writer_end(writer);
    }
    assert_contains(spawn_output(OCLTRACE("check", writer_save(writer, "t.oclt"))), "No findings");
}

static uint64_t event_handle(uint64_t number)
{
    return 0x100000 + 272 * number;
}

/* Launches that each leave an event. Then a late one is released twice. */
static const char *write_leaks(uint64_t count)
{
    struct writer *writer = begin();
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    for (uint64_t number = 1; number <= count; number++)
        launch(writer, event_handle(number), 0);
    for (int i = 0; i < 2; i++)
        writer_simple_call(writer, KIND_RELEASE_EVENT, writer->ticks + 2, 1, event_handle(99999));
    return writer_save(writer, "t.oclt");
}

TEST(a_flood_of_leaked_events_keeps_exact_counts_and_names)
{
    const char *trace = write_leaks(100000);
    json_t *findings = jq_get(jq_parse(OCLTRACE("check", "--json", trace)->out), "findings");
    ck_assert_int_eq(jq_int(findings, "id=leak/count"), 99999);
    assert_contains(jq_text(findings, "id=leak/evidence"), "event#1, event#2, event#3, ...");
    assert_contains(jq_text(findings, "id=use-after-release/fix"), "event#99999, from clEnqueueND");
    assert_match_count(OCLTRACE("dump", "-e", "clReleaseEvent", trace)->out, "\\(event#99999\\)",
                       2);
}

TEST(a_leaked_event_takes_only_a_few_bytes)
{
    enum { FEW = 100000, MANY = 600000, MOST_BYTES_EACH = 60 };
#ifdef __SANITIZE_ADDRESS__
    test_skip("the sanitizer keeps what is freed");
#endif
    long few_kib = OCLTRACE("check", write_leaks(FEW))->peak_rss_kib;
    long many_kib = OCLTRACE("check", write_leaks(MANY))->peak_rss_kib;
    ck_assert_int_lt(many_kib - few_kib, (MANY - FEW) * MOST_BYTES_EACH / 1024);
}

enum { LOG_BYTES = 1 << 20, SOURCE_BLOB = 1, LOG_BLOB, LAST_LOG_BLOB };

static void add_program(struct writer *writer, uint64_t id, uint64_t blob)
{
    writer_note(writer, "program", 0);
    writer_number_field(writer, "id", id);
    writer_text_field(writer, "origin", "source");
    writer_number_field(writer, "blob", blob);
    writer_end(writer);
}

static void add_long_blob(struct writer *writer)
{
    writer_blob(writer, LOG_BLOB, test_keep(g_strnfill(LOG_BYTES, 'w')), LOG_BYTES);
}

/* Builds with different options, of which all but the last share one long log. */
static const char *write_builds(uint64_t count)
{
    struct writer *writer = begin();
    add_program(writer, 1, SOURCE_BLOB);
    for (uint64_t id = 1; id <= count; id++) {
        writer_note(writer, "build", 0);
        writer_number_field(writer, "id", id);
        writer_number_field(writer, "program", 1);
        writer_text_field(writer, "step", "build");
        writer_text_field(writer, "options", test_format("-DN=%u", (unsigned)id));
        writer_number_field(writer, "device", 1);
        writer_number_field(writer, "log", id < count ? LOG_BLOB : LAST_LOG_BLOB);
        writer_end(writer);
    }
    writer_blob(writer, SOURCE_BLOB, "kernel", strlen("kernel"));
    writer_blob(writer, LAST_LOG_BLOB, "the last log", strlen("the last log"));
    add_long_blob(writer);
    return writer_save(writer, "t.oclt");
}

/* A command's peak memory starts from that of the test that forks it. */
static const char *save_and_free(struct writer *writer)
{
    const char *path = writer_save(writer, "t.oclt");
    writer_free(writer);
    return path;
}

/* Each build has a program of its own, as in a service that compiles for each request. */
static const char *write_like_builds(uint64_t count)
{
    struct writer *writer = writer_new();
    writer_process(writer, 1, 100, true);
    for (uint64_t id = 1; id <= count; id++) {
        add_program(writer, id, SOURCE_BLOB);
        writer_note(writer, "build", 0);
        writer_number_field(writer, "id", id);
        writer_number_field(writer, "program", id);
        writer_text_field(writer, "step", "build");
        writer_number_field(writer, "device", 1);
        writer_end(writer);
        writer_note(writer, "built", 0);
        writer_number_field(writer, "build", id);
        writer_number_field(writer, "status", id == count);
        writer_end(writer);
    }
    writer_blob(writer, SOURCE_BLOB, "kernel", strlen("kernel"));
    return save_and_free(writer);
}

static const char *write_brief_threads(uint64_t count)
{
    struct writer *writer = writer_new();
    writer_process(writer, 1, 100, true);
    for (uint32_t thread = 1; thread <= count; thread++) {
        writer_chunk(writer, CHUNK_CALLS, thread, 0);
        writer_simple_call(writer, KIND_FINISH, 10 * (uint64_t)thread, 1, QUEUE);
        writer_header(writer)->closed = 1;
    }
    return save_and_free(writer);
}

static const struct {
    const char *(*write)(uint64_t count);
    const char *command, *option;
    long most_bytes_each;
} things_that_are_gone[] = {
    {write_like_builds, "dump", "--errors", 20},    {write_like_builds, "top", "--once", 400},
    {write_like_builds, "summary", "--json", 500},  {write_like_builds, "audit", "--json", 400},
    {write_brief_threads, "check", "--json", 1200},
};

TEST_EACH(what_is_gone_takes_little_memory, G_N_ELEMENTS(things_that_are_gone))
{
    enum { FEW = 5000, MANY = 45000 };
#ifdef __SANITIZE_ADDRESS__
    test_skip("the sanitizer keeps what is freed");
#endif
    __auto_type thing = things_that_are_gone[_i];
    long few_kib = OCLTRACE(thing.command, thing.option, thing.write(FEW))->peak_rss_kib;
    struct outcome *many = OCLTRACE(thing.command, thing.option, thing.write(MANY));
    assert_status(many, 0);
    ck_assert_int_lt(many->peak_rss_kib - few_kib, (MANY - FEW) * thing.most_bytes_each / 1024);
}

TEST(the_last_of_many_builds_and_threads_still_counts)
{
    json_t *summary = OCLTRACE_JSON("summary", write_like_builds(3000));
    ck_assert_int_eq(jq_length(summary, "builds"), 3000);
    ck_assert_str_eq(jq_text(summary, "builds/2998/status"), "success");
    ck_assert_str_eq(jq_text(summary, "builds/2999/status"), "error");
    ck_assert_str_eq(jq_text(summary, "builds/2999/origin"), "source");
    json_t *calls = OCLTRACE_JSON_LINES("dump", write_brief_threads(1000));
    json_int_t thread = 0;
    for (size_t i = 0; i < json_array_size(calls); i++)
        if (json_object_get(json_array_get(calls, i), "args"))
            ck_assert_int_eq(jq_int(calls, "%zu/thread", i), ++thread);
    ck_assert_int_eq(thread, 1000);
}

TEST(a_shared_log_is_not_repeated_without_end)
{
    enum { BUILDS = 400, MOST_BYTES = 70 << 20 };
    const char *trace = write_builds(BUILDS), *log = "kernels/0000000000000001.log";
    assert_status(OCLTRACE("extract", trace), 0);
    ck_assert_uint_lt(scratch_size(log), MOST_BYTES);
    const char *end = spawn_output(RUN(.argv = ARGS("tail", "-n", "3", log)));
    assert_matches(end, "same log as an earlier.*\\n.*-DN=400\\nthe last log$");
    assert_status(OCLTRACE("export", "-o", "t.sqlite", trace), 0);
    ck_assert_uint_lt(scratch_size("t.sqlite"), MOST_BYTES);
}

TEST(one_source_under_many_keys_is_refused)
{
    struct writer *writer = begin();
    for (uint64_t id = 1; id <= 300; id++) {
        add_program(writer, id, LOG_BLOB);
        writer_note(writer, "source-key", 0);
        writer_number_field(writer, "id", id);
        writer_number_field(writer, "key", id);
        writer_number_field(writer, "length", LOG_BYTES);
        writer_end(writer);
    }
    add_long_blob(writer);
    struct outcome *run = OCLTRACE("extract", writer_save(writer, "t.oclt"));
    assert_status(run, 2);
    assert_contains(run->err, "over 256 MiB");
    ck_assert(!g_file_test("kernels", G_FILE_TEST_EXISTS));
}

TEST(a_dump_gives_up_on_the_oldest_of_too_many_commands)
{
    enum { MOST_IN_FLIGHT = 1500000 };
    struct writer *writer = begin();
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    for (uint64_t command = 1; command <= MOST_IN_FLIGHT + 1; command++)
        launch(writer, 0, command);
    for (uint64_t command = 1; command <= 2; command++) {
        writer_record(writer, RECORD_TIMES, writer->ticks + 1);
        writer_varint(writer, command);
        writer_varint(writer, COMMAND_FAILED);
        writer_varint(writer, format_zigzag(-1 - (int64_t)command));
        writer_end(writer);
    }
    const char *errors = spawn_output(OCLTRACE("dump", "--errors", writer_save(writer, "t.oclt")));
    assert_line_count(errors, 1);
    assert_contains(errors, "(-3)");
}
