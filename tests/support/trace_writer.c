#include "support/trace_writer.h"

#include <string.h>

#define STATUS "result none status none - out"
#define OBJECT(name, type, role) #name " handle object " #type " " role " in"
#define SIZE "size number uint none bytes in"
#define ADDRESS "pointer handle address none - in"

/* The name, class, action and result, then the arguments. */
static const char *const functions[][9] = {
    {"clFinish", "sync", "wait", STATUS, OBJECT(queue, queue, "queue")},
    {"clCreateBuffer", "memory", "create", "result handle object buffer - in",
     OBJECT(context, context, "-"), "flags number flags mem_flags - in", SIZE,
     "errcode_ret none status none status out"},
    {"clReleaseMemObject", "memory", "release", STATUS, OBJECT(memobj, mem, "-")},
    {"clRetainMemObject", "memory", "retain", STATUS, OBJECT(memobj, mem, "-")},
    {"clSetKernelArg", "kernel", "other", STATUS, OBJECT(kernel, kernel, "kernel"),
     "index number uint none - in", "value bytes kernel-arg none - in"},
    {"clEnqueueNDRangeKernel", "launch", "launch", STATUS, OBJECT(queue, queue, "queue"),
     OBJECT(kernel, kernel, "kernel"), "global_work_size numbers uint none global in",
     "event handles object event event out"},
    {"clReleaseEvent", "event", "release", STATUS, OBJECT(event, event, "-")},
    {"clGetDeviceInfo", "device", "query", STATUS, OBJECT(device, device, "-"),
     "param_name number enum device_info query in", "param_value bytes answer none answer out"},
    {"clSVMAlloc", "memory", "create", "result handle address svm - in", SIZE},
    {"clSVMFree", "memory", "free", "result none uint none - out", ADDRESS},
    {"clSetKernelArgSVMPointer", "kernel", "other", STATUS, ADDRESS},
};

static void append(GByteArray *array, const void *bytes, size_t size)
{
    g_byte_array_append(array, bytes, (guint)size);
}

struct writer *writer_new(void)
{
    struct writer *writer = g_new0(struct writer, 1);
    writer->file = g_byte_array_new();
    writer->body = g_byte_array_new();
    writer->calls = g_hash_table_new(NULL, NULL);
    writer->pointer_bytes = 8;
    struct file_header header = {.version = 1, .size = sizeof header};
    memcpy(header.magic, FORMAT_MAGIC, sizeof header.magic);
    append(writer->file, &header, sizeof header);
    return writer;
}

void writer_free(struct writer *writer)
{
    g_byte_array_unref(writer->file);
    g_byte_array_unref(writer->body);
    g_hash_table_unref(writer->calls);
    g_free(writer);
}

struct chunk_header *writer_header(struct writer *writer)
{
    return (struct chunk_header *)(writer->file->data + writer->chunk);
}

struct process_state *writer_state(struct writer *writer)
{
    return (struct process_state *)(writer->file->data + writer->state);
}

static void seal(struct writer *writer)
{
    static const uint8_t zeros[FORMAT_ALIGNMENT];
    append(writer->file, zeros, -writer->file->len % FORMAT_ALIGNMENT);
    if (writer->chunk)
        writer_header(writer)->size = writer->file->len - writer->chunk;
    struct file_header *header = (struct file_header *)writer->file->data;
    header->allocated = writer->file->len;
    header->claimed = writer->file->len - sizeof *header;
}

const char *writer_save(struct writer *writer, const char *path)
{
    seal(writer);
    g_assert_true(g_file_set_contents_full(path, (const char *)writer->file->data,
                                           writer->file->len, G_FILE_SET_CONTENTS_NONE, 0600,
                                           NULL));
    return path;
}

static guint calls_in(struct writer *writer, uint32_t stream)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(writer->calls, GUINT_TO_POINTER(stream)));
}

void writer_chunk(struct writer *writer, enum chunk_kind kind, uint32_t stream, uint32_t sequence)
{
    seal(writer);
    struct chunk_header header = {.magic = FORMAT_CHUNK_MAGIC,
                                  .kind = kind,
                                  .process = writer->process,
                                  .stream = stream,
                                  .sequence = sequence,
                                  .calls_before = calls_in(writer, stream)};
    writer->chunk = writer->file->len;
    append(writer->file, &header, sizeof header);
    writer->ticks = 0;
    memset(writer->slots, 0, sizeof writer->slots);
}

void writer_blob(struct writer *writer, uint64_t id, const void *bytes, size_t size)
{
    writer_chunk(writer, CHUNK_BLOB, 0, 0);
    writer_header(writer)->blob.id = id;
    writer_header(writer)->blob.length = size;
    writer_header(writer)->blob.whole = 1;
    append(writer->file, bytes, size);
}

static void describe_functions(struct writer *writer)
{
    static const char *const keys[] = {"name", "class", "action", "result", "argument"};
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        writer_note(writer, "function", 0);
        writer_number_field(writer, "kind", RECORD_FIRST_CALL + i);
        for (size_t word = 0; functions[i][word]; word++)
            writer_text_field(writer, keys[MIN(word, G_N_ELEMENTS(keys) - 1)], functions[i][word]);
        writer_end(writer);
    }
}

void writer_process(struct writer *writer, uint64_t id, uint64_t pid, bool exited)
{
    writer->process = id;
    g_hash_table_remove_all(writer->calls);
    writer_chunk(writer, CHUNK_PROCESS, 0, 0);
    struct process_state state = {.origin_raw_ns = id,
                                  .origin_realtime_ns = id,
                                  .tick_ns = UINT64_C(1) << FORMAT_TICK_SHIFT,
                                  .exit_ticks = exited ? 1000000000 : 0};
    writer->state = writer->file->len;
    append(writer->file, &state, sizeof state);

    writer_chunk(writer, CHUNK_FACTS, 0, 0);
    writer_note(writer, "process", 0);
    writer_number_field(writer, "pid", pid);
    writer_number_field(writer, "started", 1);
    writer_number_field(writer, "pointer_bytes", writer->pointer_bytes);
    writer_text_field(writer, "program", "sample");
    writer_text_field(writer, "host", "elsewhere");
    writer_end(writer);
    describe_functions(writer);
}

void writer_varint(struct writer *writer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        append(writer->body, &(uint8_t){(uint8_t)(number | 0x80)}, 1);
    append(writer->body, &(uint8_t){(uint8_t)number}, 1);
}

void writer_record(struct writer *writer, unsigned kind, uint64_t ticks)
{
    g_byte_array_set_size(writer->body, 0);
    writer->head = kind;
    writer_varint(writer, ticks - writer->ticks);
    writer->ticks = ticks;
}

void writer_call(struct writer *writer, unsigned kind, uint64_t end, uint64_t duration, int status)
{
    uint32_t stream = writer_header(writer)->stream;
    g_hash_table_insert(writer->calls, GUINT_TO_POINTER(stream),
                        GUINT_TO_POINTER(calls_in(writer, stream) + 1));
    writer_record(writer, kind, end);
    writer_varint(writer, duration);
    writer_varint(writer, format_zigzag(status));
}

static void write_text(struct writer *writer, const char *text)
{
    writer_varint(writer, strlen(text));
    append(writer->body, text, strlen(text));
}

void writer_note(struct writer *writer, const char *name, uint64_t ticks)
{
    writer_record(writer, RECORD_NOTE, ticks);
    write_text(writer, name);
}

void writer_end(struct writer *writer)
{
    uint32_t length = writer->body->len;
    uint16_t head = (uint16_t)(writer->head | MIN(length, RECORD_LONG) << RECORD_LENGTH_SHIFT);
    append(writer->file, &head, sizeof head);
    if (length >= RECORD_LONG)
        append(writer->file, &length, sizeof length);
    append(writer->file, writer->body->data, length);
    writer_header(writer)->committed =
        (uint32_t)(writer->file->len - writer->chunk - sizeof(struct chunk_header));
}

void writer_handle(struct writer *writer, uint64_t handle)
{
    uint8_t slot = (uint8_t)(handle / 16 % HANDLE_SLOTS);
    bool defines = writer->slots[slot] != handle;
    append(writer->body, &(uint8_t){defines ? slot | HANDLE_DEFINE : slot}, 1);
    if (defines) {
        writer->head |= RECORD_DEFINES;
        writer->slots[slot] = handle;
        writer_varint(writer, handle);
    }
}

void writer_count(struct writer *writer, size_t count)
{
    writer_varint(writer, POINTEE_COUNT_BASE + count);
}

void writer_bytes(struct writer *writer, const void *bytes, size_t size)
{
    writer_count(writer, size);
    append(writer->body, bytes, size);
}

void writer_number_field(struct writer *writer, const char *key, uint64_t number)
{
    writer_varint(writer, FIELD_NUMBER);
    write_text(writer, key);
    writer_varint(writer, number);
}

void writer_text_field(struct writer *writer, const char *key, const char *text)
{
    writer_varint(writer, FIELD_BYTES);
    write_text(writer, key);
    write_text(writer, text);
}

void writer_simple_call(struct writer *writer, unsigned kind, uint64_t end, uint64_t duration,
                        uint64_t handle)
{
    writer_call(writer, kind, end, duration, 0);
    writer_handle(writer, handle);
    writer_end(writer);
}
