/* Seeded random traces: read back whole, tallied, packed, cut at every byte and damaged. */
#include "support/harness.h"
#include "support/trace_writer.h"

#include "cmd/dump/printer.h"
#include "ocltrace.h"

#include <unistd.h>

enum { LONGEST_VALUE = 1 << 16 };

/* A clSetKernelArg whose value is `size` bytes that all equal the low byte of `index`. */
struct written {
    unsigned thread;
    uint64_t end, duration, kernel, index;
    int status;
    size_t size;
    size_t file_end; /* the offset just past its record */
};

struct sample {
    struct writer *writer;
    struct written *calls; /* in order of time */
    size_t count;
};

static uint64_t any_width(GRand *random, int most_bits)
{
    uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
    return bits >> (64 - g_rand_int_range(random, 1, most_bits + 1));
}

static void write_call(struct writer *writer, struct written *call)
{
    static uint8_t value[LONGEST_VALUE];
    memset(value, (uint8_t)call->index, call->size);
    writer_call(writer, KIND_SET_ARG, call->end, call->duration, call->status);
    writer_handle(writer, call->kernel);
    writer_varint(writer, call->index);
    writer_bytes(writer, value, call->size);
    writer_end(writer);
    call->file_end = writer->file->len;
}

static struct sample make_sample(guint32 seed, size_t count, int threads, int size_bits)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct sample sample = {test_keep(writer_new()), test_keep(g_new(struct written, count)),
                            count};
    uint64_t now = UINT64_C(1) << 32;
    for (size_t i = 0; i < count; i++) {
        struct written *call = &sample.calls[i];
        call->thread = (unsigned)g_rand_int_range(random, 1, threads + 1);
        call->end = now += 1 + any_width(random, 24);
        call->duration = any_width(random, 32) | 1; /* 0 would be estimated */
        call->kernel = g_rand_int_range(random, 0, 4) ? 0x1230 : any_width(random, 64);
        call->index = any_width(random, 64);
        call->status = g_rand_int_range(random, 0, 20) ? 0 : -g_rand_int_range(random, 1, 2000);
        call->size = any_width(random, g_rand_int_range(random, 0, 50) ? 3 : size_bits);
    }
    writer_process(sample.writer, seed + 1, 100, true);
    for (int thread = 1; thread <= threads; thread++) {
        uint32_t sequence = 0;
        for (size_t i = 0; i < count; i++) {
            if (sample.calls[i].thread != (unsigned)thread)
                continue;
            if (sequence == 0 || g_rand_int_range(random, 0, (int)count / 8) == 0)
                writer_chunk(sample.writer, CHUNK_CALLS, (uint32_t)thread, sequence++);
            write_call(sample.writer, &sample.calls[i]);
        }
    }
    writer_save(sample.writer, "t.oclt");
    return sample;
}

static bool is_same(const struct ocltrace_event *event, const struct written *written)
{
    const struct ocltrace_call *call = &event->call;
    const struct ocltrace_value *value = ocltrace_arg_by_name(call, "value");
    for (size_t i = 0; i < value->count; i++)
        if (value->bytes[i] != (uint8_t)written->index)
            return false;
    return event->thread->number == written->thread && (uint64_t)call->end_ns == written->end &&
           (uint64_t)(call->end_ns - call->start_ns) == written->duration &&
           call->status == written->status && value->count == written->size &&
           ocltrace_arg_by_role(call, ROLE_KERNEL)->number == written->kernel &&
           ocltrace_arg(call, 1)->number == written->index;
}

static bool wants(const struct ocltrace_function *function, void *decodes_all)
{
    return function && decodes_all;
}

/* Requires exactly the calls that lie within the first `size` bytes. */
static void expect_calls(const struct ocltrace_process *process, struct sample sample, size_t size,
                         bool decodes_all)
{
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    struct ocltrace_events *events = ocltrace_events_open(facts, wants, decodes_all ? facts : NULL);
    struct ocltrace_tally rest = {0};
    for (const struct written *call = sample.calls; call < sample.calls + sample.count; call++) {
        if (call->file_end > size)
            continue;
        if (decodes_all || call->status) {
            const struct ocltrace_event *event = ocltrace_next(events);
            if (!event || event->kind != OCLTRACE_CALL || !is_same(event, call))
                ck_abort_msg("call %td differs, with %zu bytes", call - sample.calls, size);
        } else {
            rest.count++;
            rest.total_ns += (int64_t)call->duration;
            rest.longest_ns = MAX(rest.longest_ns, (int64_t)call->duration);
        }
    }
    bool has_more = ocltrace_next(events) != NULL;
    struct ocltrace_tally tally = ocltrace_tally(events, KIND_SET_ARG);
    if (has_more || memcmp(&tally, &rest, sizeof rest) != 0)
        ck_abort_msg("the tally differs, or there is more, with %zu bytes", size);
    ocltrace_events_close(events);
    ocltrace_facts_close(facts);
}

static struct ocltrace *try_open(const char *path)
{
    struct ocltrace_error error;
    return ocltrace_open(&path, 1, &error);
}

static void pack(const char *from, const char *to)
{
    struct ocltrace *trace = try_open(from);
    struct ocltrace_error error;
    uint64_t size;
    FILE *file = fopen(to, "w");
    ck_assert(ocltrace_pack(trace, file, 1, &size, &error));
    ck_assert_uint_eq(size, scratch_size(from));
    fclose(file);
    ocltrace_close(trace);
}

/* So many threads make the windows smaller than the longest records. */
TEST_EACH(calls_come_back_as_written, 4)
{
    static const int threads[] = {1, 2, 7, 2000};
    struct sample sample = make_sample((guint32)_i, 20000, threads[_i], 16);
    pack("t.oclt", "pack.oclt");
    for (int way = 0; way < 4; way++) {
        struct ocltrace *trace = try_open(way < 2 ? "t.oclt" : "pack.oclt");
        expect_calls(ocltrace_process(trace, 0), sample, SIZE_MAX, way % 2);
        ck_assert_uint_eq(ocltrace_warning_count(trace), 0);
        ocltrace_close(trace);
    }
}

TEST(a_trace_cut_at_any_byte_gives_every_whole_call_and_one_warning)
{
    struct sample sample = make_sample(10, 60, 3, 8);
    for (size_t size = sample.writer->file->len; size-- > 0;) {
        g_assert_true(truncate("t.oclt", (off_t)size) == 0);
        struct ocltrace *trace = try_open("t.oclt");
        if ((trace != NULL) != (size >= sizeof(struct file_header)))
            ck_abort_msg("%zu bytes: wrongly opened or refused", size);
        if (!trace)
            continue;
        if (ocltrace_process_count(trace))
            expect_calls(ocltrace_process(trace, 0), sample, size, size % 2);
        if (ocltrace_warning_count(trace) != 1 || !strstr(ocltrace_warning(trace, 0), "cut short"))
            ck_abort_msg("%zu bytes: %zu warnings", size, ocltrace_warning_count(trace));
        ocltrace_close(trace);
    }
}

TEST(a_cut_pack_gives_its_whole_blocks)
{
    enum { BLOCK = 128 << 10 };
    struct sample sample = make_sample(11, 20000, 1, 3);
    pack("t.oclt", "pack.oclt");
    ck_assert_int_eq(truncate("pack.oclt", (off_t)scratch_size("pack.oclt") - 1), 0);
    struct ocltrace *trace = test_keep(try_open("pack.oclt"));
    expect_calls(ocltrace_process(trace, 0), sample, scratch_size("t.oclt") / BLOCK * BLOCK, true);
    assert_contains(ocltrace_warning(trace, 0), "cut short");
}

TEST(a_pack_cannot_hold_more_than_64_times_its_size)
{
    enum { SIZE = 4 << 20, FIRST_BLOCK = 24 };
    struct sample sample = make_sample(12, 20, 1, 3);
    writer_blob(sample.writer, 1, test_keep(g_malloc0(SIZE)), SIZE);
    pack(writer_save(sample.writer, "t.oclt"), "pack.oclt");
    size_t size;
    char *bytes = scratch_read("pack.oclt", &size);
    ck_assert_uint_ge(size, SIZE / 64);

    memcpy(bytes + FIRST_BLOCK, &(uint32_t){(128 << 10) / 64 - 1}, sizeof(uint32_t));
    ck_assert_ptr_null(try_open(scratch_write_bytes("bomb.oclt", bytes, size)));
}

TEST(a_damaged_trace_dumps_as_plain_text)
{
    struct sample sample = make_sample(13, 60, 3, 8);
    GByteArray *file = sample.writer->file;
    g_autoptr(GRand) random = g_rand_new_with_seed(13);
    int noticed = 0;
    for (int round = 0; round < 1000; round++) {
        g_autofree uint8_t *bytes = g_memdup2(file->data, file->len);
        for (int i = 0; i < 4; i++)
            bytes[g_rand_int_range(random, sizeof(struct file_header), (int)file->len)] =
                (uint8_t)g_rand_int(random);
        g_file_set_contents_full("t.oclt", (char *)bytes, file->len, 0, 0600, NULL);

        g_autofree char *text = NULL;
        size_t length;
        FILE *out = open_memstream(&text, &length);
        struct ocltrace *trace = try_open("t.oclt");
        printer_dump(trace, &(struct dump_options){.style.json = round % 2}, out);
        noticed += ocltrace_warning_count(trace) > 0;
        ocltrace_close(trace);
        fclose(out);
        for (size_t i = 0; i < length; i++)
            if (g_ascii_iscntrl(text[i]) && text[i] != '\n')
                ck_abort_msg("round %d printed a control character", round);
        if (round % 2)
            jq_parse_lines(text);
    }
    ck_assert_int_gt(noticed, 100);
}
