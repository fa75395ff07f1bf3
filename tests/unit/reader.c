/* The reader's API, on traces that are written by hand. */
#include "support/harness.h"
#include "support/trace_writer.h"

#include "ocltrace.h"

#include <sys/stat.h>

enum { QUEUE = 0x2000, BUFFER = 0x3000 };

struct opened {
    struct ocltrace *trace;
    const struct ocltrace_process *process;
    struct ocltrace_events *events;
};

static struct writer *begin(bool exited)
{
    struct writer *writer = test_keep(writer_new());
    writer_process(writer, 1, 100, exited);
    return writer;
}

static struct ocltrace *open_trace(const char *path)
{
    struct ocltrace_error error;
    struct ocltrace *trace = ocltrace_open(&path, 1, &error);
    ck_assert_msg(trace, "%s", error.text);
    return test_keep(trace);
}

static struct opened open_written(struct writer *writer, ocltrace_wanted *wanted)
{
    struct opened opened = {.trace = open_trace(writer_save(writer, "t.oclt"))};
    opened.process = ocltrace_process(opened.trace, 0);
    opened.events =
        test_keep(ocltrace_events_open(ocltrace_facts_open(opened.process), wanted, NULL));
    return opened;
}

static bool wants_nothing(const struct ocltrace_function *function, void *context)
{
    return !function && context;
}

static void expect_call(struct opened opened, unsigned kind, int64_t end_ns)
{
    const struct ocltrace_event *event = ocltrace_next(opened.events);
    ck_assert(event && event->kind == OCLTRACE_CALL);
    ck_assert_uint_eq(event->call.function->kind, kind);
    ck_assert_int_eq(event->call.end_ns, end_ns);
}

static void create_buffer(struct writer *writer, uint64_t end, uint64_t handle)
{
    writer_call(writer, KIND_CREATE_BUFFER, end, 1, 0);
    writer_handle(writer, handle);
    writer_handle(writer, 0x1000);
    writer_varint(writer, 1);
    writer_varint(writer, 64);
    writer_end(writer);
}

static const char *refusal(const char *path)
{
    struct ocltrace_error error;
    ck_assert_ptr_null(ocltrace_open(&path, 1, &error));
    return test_format("%s", error.text);
}

TEST(what_is_not_a_trace_gets_one_clear_line)
{
    ck_assert_str_eq(refusal("none"), "none: No such file or directory");
    ck_assert_str_eq(refusal(scratch_write("empty", "")), "empty: the file is empty");
    ck_assert_str_eq(refusal(scratch_write("text", "hello")), "text: not an ocltrace trace");
    assert_contains(refusal(scratch_write("stub", "OCLTRACE")), "cut short within its header");
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    assert_contains(refusal("pipe"), "not a regular file");
    assert_contains(refusal("."), "holds no *.oclt");

    struct writer *writer = begin(true);
    ((struct file_header *)writer->file->data)->version = FORMAT_VERSION + 1;
    assert_contains(refusal(writer_save(writer, "newer")), "has format 3, and this ocltrace reads");
}

TEST(a_release_sorts_by_its_start)
{
    struct writer *writer = begin(true);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    writer_simple_call(writer, KIND_RELEASE_MEM, 50, 40, BUFFER);
    writer_simple_call(writer, KIND_FINISH, 90, 35, QUEUE);
    writer_chunk(writer, CHUNK_CALLS, 2, 0);
    create_buffer(writer, 20, BUFFER);
    create_buffer(writer, 70, BUFFER + 16);

    struct opened opened = open_written(writer, NULL);
    expect_call(opened, KIND_RELEASE_MEM, 50);
    expect_call(opened, KIND_CREATE_BUFFER, 20);
    expect_call(opened, KIND_CREATE_BUFFER, 70);
    expect_call(opened, KIND_FINISH, 90);
    ck_assert_ptr_null(ocltrace_next(opened.events));
}

TEST(a_creation_that_returns_null_is_a_failure_and_is_never_only_tallied)
{
    struct writer *writer = begin(true);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    for (uint64_t i = 1; i <= 40; i++)
        create_buffer(writer, i, i == 20 ? 0 : BUFFER + 16);

    struct opened opened = open_written(writer, wants_nothing);
    const struct ocltrace_event *event = ocltrace_next(opened.events);
    ck_assert(event->call.failed && event->call.status == 0 && event->time_ns == 20);
    ck_assert_ptr_null(ocltrace_next(opened.events));
    ck_assert_uint_eq(ocltrace_tally(opened.events, KIND_CREATE_BUFFER).count, 39);
}

TEST(a_thread_is_in_a_call_unless_that_call_was_its_last_record)
{
    const uint64_t late = UINT64_C(1) << 56; /* beyond the bits that the header keeps */
    struct writer *writer = begin(false);
    for (uint32_t stream = 1; stream <= 2; stream++) {
        writer_chunk(writer, CHUNK_CALLS, stream, 0);
        writer_simple_call(writer, KIND_FINISH, late + 50, 10, QUEUE);
        writer_header(writer)->in_call =
            format_in_call(KIND_FINISH, late + (stream == 1 ? 40 : 60));
    }
    struct opened opened = open_written(writer, wants_nothing);
    ck_assert_ptr_null(ocltrace_next(opened.events));
    ck_assert_ptr_null(ocltrace_thread(opened.events, 0)->in_call);
    ck_assert_str_eq(ocltrace_thread(opened.events, 1)->in_call->name, "clFinish");
    ck_assert_int_eq(ocltrace_thread(opened.events, 1)->in_call_since_ns, late + 60);
    ck_assert(!opened.process->complete);
}

TEST_EACH(an_image_replaced_by_exec_shares_its_successors_fate, 2)
{
    struct writer *writer = begin(false);
    writer_process(writer, 2, 101, false);
    writer_process(writer, 3, 100, _i);
    struct ocltrace *trace = open_trace(writer_save(writer, "t.oclt"));
    ck_assert_ptr_eq(ocltrace_process(trace, 0)->successor, ocltrace_process(trace, 2));
    ck_assert_int_eq(ocltrace_process(trace, 0)->complete, _i);
    ck_assert(!ocltrace_process(trace, 1)->complete && !ocltrace_process(trace, 1)->successor);
}

TEST(a_ring_is_read_in_sequence_and_its_gaps_are_counted)
{
    struct writer *writer = begin(true);
    const uint32_t sequences[] = {7, 4}, calls_before[] = {700, 400};
    for (size_t i = 0; i < 2; i++) {
        writer_chunk(writer, CHUNK_CALLS, 1, sequences[i]);
        writer_header(writer)->calls_before = calls_before[i];
        writer_simple_call(writer, KIND_FINISH, calls_before[i], 1, QUEUE);
        writer_header(writer)->closed = writer_header(writer)->calls = 1;
    }
    ((struct file_header *)writer->file->data)->ring_next = writer->chunk;
    writer_state(writer)->closed_calls = 701 + 50; /* a second thread has left nothing */
    struct opened opened = open_written(writer, NULL);
    ck_assert_uint_eq(opened.process->overwritten_calls, 400 + 299 + 50);
    ck_assert_uint_eq(ocltrace_next(opened.events)->missing_calls, 400);
    expect_call(opened, KIND_FINISH, 400);
    ck_assert_uint_eq(ocltrace_next(opened.events)->missing_calls, 299);
    expect_call(opened, KIND_FINISH, 700);
    ck_assert_ptr_null(ocltrace_next(opened.events));
    ck_assert_uint_eq(ocltrace_vanished_calls(opened.events), 50);
}

TEST(damage_stays_within_its_chunk_and_is_located)
{
    struct writer *writer = begin(true);
    size_t middle = 0;
    for (uint32_t sequence = 0; sequence < 3; sequence++) {
        writer_chunk(writer, CHUNK_CALLS, 1, sequence);
        writer_simple_call(writer, KIND_FINISH, 10 + sequence, 1, QUEUE);
        middle = sequence == 1 ? writer->chunk : middle;
    }
    writer->file->data[middle] ^= 1;

    struct opened opened = open_written(writer, NULL);
    expect_call(opened, KIND_FINISH, 10);
    ck_assert_int_eq(ocltrace_next(opened.events)->kind, OCLTRACE_GAP);
    expect_call(opened, KIND_FINISH, 12);
    ck_assert(opened.process->damaged);
    ck_assert_uint_eq(ocltrace_warning_count(opened.trace), 1);
    assert_contains(ocltrace_warning(opened.trace, 0), test_format("damaged at byte %zu ", middle));
}

TEST(a_trace_cannot_choose_a_huge_thread_number)
{
    struct writer *writer = begin(true);
    writer_chunk(writer, CHUNK_CALLS, UINT32_MAX, 0);
    writer_simple_call(writer, KIND_FINISH, 1, 1, QUEUE);
    ck_assert_uint_eq(ocltrace_next(open_written(writer, NULL).events)->thread->number, 65537);
}

TEST(what_a_later_version_adds_is_skipped)
{
    struct writer *writer = begin(true);
    writer_chunk(writer, (enum chunk_kind)77, 1, 0);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    writer_record(writer, RECORD_FIRST_CALL - 1, 5);
    writer_varint(writer, 12345);
    writer_end(writer);
    writer_call(writer, KIND_FINISH, 9, 1, 0);
    writer_handle(writer, QUEUE);
    for (uint64_t number = 98; number <= 99; number++)
        writer_varint(writer, number);
    writer_end(writer);

    struct opened opened = open_written(writer, NULL);
    const struct ocltrace_call *call = &ocltrace_next(opened.events)->call;
    ck_assert(call->end_ns == 9 && call->extra_count == 1 && call->extras[0].value == 99);
    ck_assert_uint_eq(ocltrace_warning_count(opened.trace), 0);
}

TEST(a_blob_is_read_in_pieces_and_only_if_whole)
{
    struct writer *writer = begin(true);
    writer_blob(writer, 7, "kernel void f() {}", 18);
    writer_blob(writer, 8, "half", 4);
    writer_header(writer)->blob.whole = 0;

    struct opened opened = open_written(writer, NULL);
    uint64_t size;
    char piece[32] = "";
    ck_assert(ocltrace_blob_size(opened.process, 7, &size) && size == 18);
    ck_assert_uint_eq(ocltrace_blob_read(opened.process, 7, 12, piece, sizeof piece), 6);
    ck_assert_str_eq(piece, "f() {}");
    ck_assert(!ocltrace_blob_size(opened.process, 8, &size));
}

TEST(a_refresh_finds_new_calls_facts_and_processes)
{
    struct writer *writer = begin(false);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    writer_simple_call(writer, KIND_FINISH, 1, 1, QUEUE);
    struct opened opened = open_written(writer, NULL);
    expect_call(opened, KIND_FINISH, 1);
    ck_assert_ptr_null(ocltrace_next(opened.events));

    /* The next call goes into the same chunk, in place of its padding. */
    g_byte_array_set_size(writer->file, (guint)(writer->chunk + sizeof(struct chunk_header) +
                                                writer_header(writer)->committed));
    writer_simple_call(writer, KIND_FINISH, 2, 1, QUEUE);
    writer_chunk(writer, CHUNK_CALLS, 2, 0);
    writer_simple_call(writer, KIND_FINISH, 3, 1, QUEUE);
    writer_state(writer)->exit_ticks = 4;
    writer_process(writer, 2, 101, true);
    writer_save(writer, "t.oclt");

    ocltrace_refresh(opened.trace);
    ck_assert_uint_eq(ocltrace_arg(&ocltrace_next(opened.events)->call, 0)->number, QUEUE);
    expect_call(opened, KIND_FINISH, 3);
    ck_assert(opened.process->complete);
    ck_assert_uint_eq(ocltrace_process(opened.trace, 1)->pid, 101);
}

TEST(a_chunk_that_the_ring_takes_is_never_misread)
{
    struct writer *writer = begin(false);
    size_t second = 0;
    for (uint32_t sequence = 0; sequence < 2; sequence++) {
        writer_chunk(writer, CHUNK_CALLS, 1, sequence);
        writer_simple_call(writer, KIND_FINISH, 10 + sequence, 1, QUEUE);
        writer_header(writer)->closed = 1;
        second = writer->chunk;
    }
    struct opened opened = open_written(writer, NULL);
    g_byte_array_set_size(writer->file, (guint)second);
    writer->chunk = 0;
    writer_chunk(writer, CHUNK_CALLS, 1, 2);
    writer_simple_call(writer, KIND_RETAIN_MEM, 12, 1, BUFFER);
    ((struct file_header *)writer->file->data)->ring_next = second;
    writer_save(writer, "t.oclt");

    expect_call(opened, KIND_FINISH, 10);
    ck_assert_ptr_null(ocltrace_next(opened.events));
    ocltrace_refresh(opened.trace);
    ck_assert_uint_eq(ocltrace_next(opened.events)->missing_calls, 1);
    expect_call(opened, KIND_RETAIN_MEM, 12);
    ck_assert_uint_eq(ocltrace_warning_count(opened.trace), 0);
}

TEST(a_directory_of_many_traces_needs_few_descriptors)
{
    enum { FILES = 200 };
    for (uint64_t id = 1; id <= FILES; id++) {
        struct writer *writer = writer_new();
        writer_process(writer, id, id, true);
        writer_save(writer, test_format("%d.oclt", (int)id));
        writer_free(writer);
    }
    scratch_write("bad.oclt", "");
    scratch_copy("1.oclt", "copy.oclt");
    size_t descriptors = scratch_count("/proc/self/fd/*");
    struct ocltrace *trace = open_trace(".");
    ck_assert_uint_le(scratch_count("/proc/self/fd/*"), descriptors + 16);
    ck_assert_uint_eq(ocltrace_process_count(trace), FILES);
    struct ocltrace_facts *facts = test_keep(ocltrace_facts_open(ocltrace_process(trace, 0)));
    ck_assert_str_eq(ocltrace_function(facts, KIND_FINISH)->name, "clFinish");
    assert_contains(ocltrace_warning(trace, 0), "bad.oclt: the file is empty; leaving it out");
    assert_contains(ocltrace_warning(trace, 1), "copy.oclt: holds the same run as ./1.oclt");
}

TEST_EACH(own_time_comes_only_to_readers_that_ask_for_it, 2)
{
    struct writer *writer = test_keep(writer_new());
    writer_process(writer, 1, 100, true);
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    writer_record(writer, RECORD_OWN_TIME, 9000);
    writer_varint(writer, 1000);
    writer_varint(writer, 5000);
    writer_end(writer);
    writer_simple_call(writer, KIND_FINISH, 10000, 500, 0x1000);
    const char *path = writer_save(writer, "t.oclt");

    struct ocltrace_error error;
    struct ocltrace *trace = ocltrace_open(&path, 1, &error);
    struct ocltrace_facts *facts = ocltrace_facts_open(ocltrace_process(trace, 0));
    struct ocltrace_events *events = ocltrace_events_open(facts, NULL, NULL);
    if (_i) {
        ocltrace_events_want_own_time(events);
        const struct ocltrace_event *event = ocltrace_next(events);
        ck_assert_int_eq(event->kind, OCLTRACE_OWN_TIME);
        ck_assert_int_eq(event->own_time.start_ns, 3000);
        ck_assert_int_eq(event->own_time.end_ns, 8000);
    }
    ck_assert_int_eq(ocltrace_next(events)->kind, OCLTRACE_CALL);
    ocltrace_events_close(events);
    ocltrace_facts_close(facts);
    ocltrace_close(trace);
}
