/* Any byte of a finished trace may change. That is noticed, and costs only its chunk. */
#include "common/format/format.h"
#include "support/harness.h"

#include "ocltrace.h"

#include <fcntl.h>
#include <unistd.h>

struct content {
    size_t warnings;
    uint64_t calls, source_bytes;
};

static struct content read_content(const char *source)
{
    struct ocltrace_error error;
    struct ocltrace *trace = ocltrace_open(ARGS("t.oclt"), 1, &error);
    ck_assert_msg(trace, "%s", error.text);
    struct content content = {.warnings = ocltrace_warning_count(trace)};
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    ck_assert(process && process->exited && process->damaged == (content.warnings > 0));
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    struct ocltrace_events *events = ocltrace_events_open(facts, NULL, NULL);
    for (const struct ocltrace_event *event; (event = ocltrace_next(events));)
        content.calls += event->kind == OCLTRACE_CALL;
    char text[256] = "";
    uint64_t blob = ocltrace_number(ocltrace_note(facts, "program", 0), "blob");
    content.source_bytes = ocltrace_blob_read(process, blob, 0, text, sizeof text - 1);
    ck_assert(!content.source_bytes || strstr(text, source));
    ocltrace_events_close(events);
    ocltrace_facts_close(facts);
    ocltrace_close(trace);
    return content;
}

static void flip(int fd, size_t offset, uint8_t bits)
{
    uint8_t byte;
    ck_assert_int_eq(pread(fd, &byte, 1, (off_t)offset), 1);
    byte ^= bits;
    ck_assert_int_eq(pwrite(fd, &byte, 1, (off_t)offset), 1);
}

TEST(a_changed_byte_is_reported_and_costs_only_its_chunk)
{
    enum { IN_EACH_CHUNK = 24 };
    const char *source = "kernel void sc_add(global int *p) { atomic_inc(p); }\n";
    use_fake_driver("");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("launches"), "200"));
    struct content whole = read_content(source);
    ck_assert(!whole.warnings && whole.calls > 200 && whole.source_bytes);
    size_t size;
    const char *bytes = scratch_read("t.oclt", &size);
    int fd = open("t.oclt", O_RDWR);
    GRand *random = test_keep(g_rand_new_with_seed(1));

    for (size_t at = 0; at < sizeof(struct file_header); at++) {
        flip(fd, at, 3);
        struct content rest = read_content(source);
        ck_assert(rest.warnings && rest.calls == whole.calls);
        flip(fd, at, 3);
    }
    struct chunk_header chunk;
    for (size_t start = sizeof(struct file_header); start < size; start += chunk.size) {
        memcpy(&chunk, bytes + start, sizeof chunk);
        for (int i = 0; i < IN_EACH_CHUNK; i++) {
            size_t span = i % 3 == 0 || chunk.kind == CHUNK_FREE ? sizeof chunk : chunk.size;
            size_t at = start + (size_t)g_rand_int_range(random, 0, (int)span);
            uint8_t bit = (uint8_t)(1 << i % 8);
            flip(fd, at, bit);
            struct content rest = read_content(source);
            ck_assert_msg(rest.warnings, "byte %zu, in a chunk of kind %u", at, chunk.kind);
            ck_assert_uint_eq(rest.calls, whole.calls - chunk.calls);
            ck_assert(chunk.kind != CHUNK_BLOB || !rest.source_bytes);
            flip(fd, at, bit);
        }
    }
}
