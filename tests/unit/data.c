/* What `run --data` stores, as the reader gives it back. */
#include "trace/data.h"
#include "support/harness.h"

#include <glib/gstdio.h>
#include <signal.h>

/* The program's arrays count up, so their first numbers stand for them. */
static void describe_content(GString *out, const struct ocltrace_process *process,
                             const struct data *data)
{
    size_t count = (size_t)data->size / sizeof(int);
    g_autofree int *numbers = g_new(int, count);
    ck_assert(data_read(process, data, 0, numbers, count * sizeof(int)));
    size_t run = 1;
    while (run < count && numbers[run] == (int)((unsigned)numbers[0] + run))
        run++;
    if (run < count)
        g_string_append(out, "other");
    else
        g_string_append_printf(out, "%d+%zu", numbers[0], count);
}

static void describe(GString *out, const struct ocltrace_process *process, const struct data *data)
{
    static const char *const places[] = {"", "in place ", "shared "};
    g_string_append_printf(out, "%s %s", data->is_given ? "given" : "got", places[data->place]);
    if (data->problem)
        g_string_append_printf(out, "(%s)", data->problem);
    else if (data->source)
        g_string_append(out, "relayed");
    else
        describe_content(out, process, data);
    g_string_append(out, "; ");
}

/* All the data up to where the trace says that it ends. */
static const char *transcript(const char *path)
{
    struct ocltrace_error error;
    struct ocltrace *trace = ocltrace_open(&path, 1, &error);
    ck_assert_msg(trace, "%s", error.text);
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    struct data_coverage coverage = data_coverage(facts);
    struct ocltrace_events *events = ocltrace_events_open(facts, NULL, NULL);
    g_autoptr(GString) out = g_string_new(coverage.problem);
    data_want(events);
    struct data data;
    for (const struct ocltrace_event *event;
         (event = ocltrace_next(events)) && event->time_ns < coverage.end_ns;) {
        ck_assert(event->kind != OCLTRACE_GAP);
        if (data_parse(event, &data))
            describe(out, process, &data);
    }
    g_string_append(out, coverage.end_reason ?: "");
    ocltrace_events_close(events);
    ocltrace_facts_close(facts);
    ocltrace_close(trace);
    return test_format("%s", out->str);
}

static struct outcome *record(const char *mode, const char *number, const char *variable)
{
    return RUN(.argv = ARGS(test_program("flows"), mode, number), .way = WAY_PRELOAD,
               .trace = "t.oclt", .env = ARGS("OCLTRACE_DATA=1", variable));
}

static size_t megabytes_of(const char *path)
{
    GStatBuf file;
    ck_assert_int_eq(g_stat(path, &file), 0);
    return (size_t)file.st_size >> 20;
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Each begins with the rig's own counter. */
#define FIRST "given 0+1; "
#define PLAIN FIRST "given 1000+256; got 1001+256; given 2000+256; got 2003+2; got 7+1; "

static const struct {
    const char *mode, *expected;
} flows[] = {
    {"plain", PLAIN},
    {"rectangles", FIRST "given 1000+256; got 1001+256; got 1002+256; "},
    {"images", FIRST "given 1000+256; got 1000+8; given 1000+8; given 2000+256; got 2000+256; "},
    {"maps", FIRST "given 1000+256; got 1001+256; given 2000+256; got 2000+256; "},
    {"gated", FIRST "given 1000+256; given 2000+256; got 2001+256; "},
    {"unblocked", FIRST "given 1000+256; got 1001+256; got 1002+256; got 1003+256; "},
    {"relayed", FIRST "given 1000+256; given relayed; got (a later command overwrote it before "
                      "the program looked); got 1002+256; "},
    {"in_place", FIRST "given 1000+256; got in place 1002+256; given in place 2000+256; "
                       "got in place 2002+256; "},
    {"coarse", FIRST "given 1000+256; got 1001+256; given 2000+256; got 2000+256; "},
    {"fine", FIRST "given shared 1000+256; got shared 1001+256; got shared 1002+256; "
                   "given shared 2000+256; got shared 2001+256; "},
    {"linked", FIRST "given shared other; given shared other; got shared 1000+256; "},
    {"from_mapped_svm",
     FIRST "given shared 1000+256; got 1000+256; given shared 2000+256; got 2000+256; "},
    {"freed_later", FIRST "given 1000+256; got 1000+256; "},
    {"out_of_reach", FIRST "given 1000+256; got (the program's memory could not be read); given "
                           "(the program's memory could not be read); "},
    {"unmapped", FIRST "given (the program's memory could not be read); "},
};

TEST_EACH(each_way_in_and_out_is_stored, G_N_ELEMENTS(flows))
{
    assert_status(record(flows[_i].mode, NULL, NULL), 0);
    ck_assert_str_eq(transcript("t.oclt"), flows[_i].expected);
}

TEST(reads_are_seen_to_end_without_timing)
{
    assert_status(record("unblocked", NULL, "OCLTRACE_TIMING=off"), 0);
    assert_contains(transcript("t.oclt"), "got 1001+256; got 1002+256; got 1003+256; ");
}

TEST(reads_are_seen_to_end_through_a_queue_that_is_out_of_order)
{
    assert_status(record("tied", NULL, "OCLTRACE_TIMING=off"), 0);
    ck_assert_uint_eq(count_of(transcript("t.oclt"), "got 1000+256; "), 4);
}

TEST_EACH(a_read_whose_end_may_have_been_missed_is_not_stored, 2)
{
    assert_status(record("barred", NULL, _i ? "OCLTRACE_TIMING=off" : NULL), 0);
    assert_contains(transcript("t.oclt"),
                    _i ? "got (the program may have used its memory again); " : "got 1000+256; ");
}

TEST(a_killed_program_keeps_its_data)
{
    ck_assert_int_eq(record("killed", NULL, NULL)->signal, SIGKILL);
    ck_assert_str_eq(transcript("t.oclt"), PLAIN);
}

TEST(equal_contents_are_stored_once)
{
    assert_status(record("repeating", "20", NULL), 0);
    ck_assert_uint_eq(count_of(transcript("t.oclt"), " 0+262144;"), 40);
    ck_assert_uint_eq(megabytes_of("t.oclt"), 1);
}

THREADED_TEST(threads_keep_their_data_apart)
{
    assert_status(record("threads", "3", NULL), 0);
    const char *all = transcript("t.oclt");
    ck_assert_uint_eq(count_of(all, "+262144;"), 18);
    ck_assert_uint_eq(count_of(all, " 200+262144;"), 2);
}

TEST(at_the_cap_the_start_stays_whole)
{
    struct outcome *run = record("changing", "30", "OCLTRACE_MAX_SIZE=8M");
    assert_status(run, 0);
    assert_contains(run->err, "the program's data ends here, because the trace reached its cap");
    const char *all = transcript("t.oclt");
    assert_contains(all, FIRST "given 0+262144; got 0+262144; given 1+262144; got 1+262144; ");
    assert_contains(all, "--max-size");
    assert_lacks(all, "given (");
    ck_assert_uint_lt(megabytes_of("t.oclt"), 8);
}

TEST(a_pack_has_the_data_unless_it_is_redacted)
{
    record("plain", NULL, NULL);
    assert_status(OCLTRACE("pack", "t.oclt", "-o", "whole.oclt"), 0);
    ck_assert_str_eq(transcript("whole.oclt"), PLAIN);
    assert_status(OCLTRACE("pack", "--redact", "t.oclt", "-o", "bare.oclt"), 0);
    ck_assert_str_eq(transcript("bare.oclt"), "`pack --redact` has taken its data out");
    assert_status(OCLTRACE("check", "bare.oclt"), 0);
}

TEST(other_commands_show_none_of_it)
{
    record("plain", NULL, NULL);
    assert_lacks(OCLTRACE("dump", "t.oclt")->out, "given");
}

TEST(settings_that_leave_out_the_start_are_refused)
{
    struct outcome *refusal = OCLTRACE("run", "--data", "--ring", "true");
    assert_status(refusal, 2);
    assert_contains(refusal->err, "--ring leaves out calls that a replay needs");
    assert_contains(record("plain", NULL, "OCLTRACE_RING=1")->err, "Carrying on without the data");
    ck_assert_str_eq(transcript("t.oclt"), "it was recorded without --data");
}
