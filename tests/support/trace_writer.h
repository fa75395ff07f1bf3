/* Writes traces by hand, following docs/format.md and sharing no code with the library. A tick is
 * a nanosecond, and the origin is tick 0.
 *
 *     struct writer *w = writer_new();
 *     writer_process(w, 1, 100, true);
 *     writer_chunk(w, CHUNK_CALLS, 1, 0);
 *     writer_call(w, KIND_FINISH, 2000, 500, 0);
 *     writer_handle(w, 0x1000);
 *     writer_end(w);
 *     writer_save(w, "t.oclt"); */
#pragma once

#include "common/format/format.h"

#include <glib.h>
#include <stdbool.h>

/* The functions that writer_process() describes, with their arguments. */
enum {
    KIND_FINISH = RECORD_FIRST_CALL, /* queue */
    KIND_CREATE_BUFFER,              /* result, context, flags, size */
    KIND_RELEASE_MEM,                /* memobj */
    KIND_RETAIN_MEM,                 /* memobj */
    KIND_SET_ARG,                    /* kernel, index, bytes */
    KIND_LAUNCH,                     /* queue, kernel, numbers, handles of the event */
    KIND_RELEASE_EVENT,              /* event */
    KIND_DEVICE_INFO,                /* device, query, bytes */
    KIND_SVM_ALLOC,                  /* result, size */
    KIND_SVM_FREE,                   /* address */
    KIND_SVM_ARG,                    /* address */
    KIND_COUNT,
};

struct writer {
    GByteArray *file, *body;
    uint64_t process;
    unsigned pointer_bytes; /* for the next process */
    size_t chunk, state;    /* offsets of the open chunk and of the process's state */
    uint64_t ticks, slots[HANDLE_SLOTS];
    unsigned head;
    GHashTable *calls; /* so far in each of the process's streams */
};

struct writer *writer_new(void);
void writer_free(struct writer *writer);
const char *writer_save(struct writer *writer, const char *path);

/* Leaves a chunk of facts open. */
void writer_process(struct writer *writer, uint64_t id, uint64_t pid, bool exited);
void writer_chunk(struct writer *writer, enum chunk_kind kind, uint32_t stream, uint32_t sequence);
void writer_blob(struct writer *writer, uint64_t id, const void *bytes, size_t size);

/* Valid until the next thing is written. */
struct chunk_header *writer_header(struct writer *writer);
struct process_state *writer_state(struct writer *writer);

/* Each of these three opens a record, which writer_end() closes. */
void writer_record(struct writer *writer, unsigned kind, uint64_t ticks);
void writer_call(struct writer *writer, unsigned kind, uint64_t end, uint64_t duration, int status);
void writer_note(struct writer *writer, const char *name, uint64_t ticks);
void writer_end(struct writer *writer);

void writer_varint(struct writer *writer, uint64_t number);
void writer_handle(struct writer *writer, uint64_t handle);
void writer_count(struct writer *writer, size_t count);
void writer_bytes(struct writer *writer, const void *bytes, size_t size);
void writer_number_field(struct writer *writer, const char *key, uint64_t number);
void writer_text_field(struct writer *writer, const char *key, const char *text);

/* A whole call that succeeds and takes one handle. */
void writer_simple_call(struct writer *writer, unsigned kind, uint64_t end, uint64_t duration,
                        uint64_t handle);
