#include "record/blob.h"

#include "os/compiler.h"
#include "os/locks.h"
#include "os/pages.h"
#include "os/shared.h"
#include "record/hash.h"
#include "record/link.h"
#include "record/process.h"

#include <stdlib.h>
#include <string.h>

/* A source or a log is worth having for a while, even where it cannot be kept for good. */
enum { ALWAYS_SENT = 1 << 20 };

/* The blobs stored lately, each with the state of the process that stored it, which a fork changes.
 * One that has lost its place here is stored again, which readers allow. */
static struct {
    uint64_t id;
    const struct process_state *by;
} stored[4096];

static uint64_t promised; /* under LOCK_OBJECTS, as is the table */

static bool promise(size_t size)
{
    if (!process_is_recording() || promised + size > link_blob_allowance())
        return false;
    promised += size;
    return true;
}

static bool send(const struct blob *blob, const uint8_t *at, size_t offset, size_t size)
{
    struct chunk_header model = {.kind = CHUNK_BLOB,
                                 .blob = {.id = blob->id, .length = blob->size}};
    for (size_t end = offset + size, part; offset < end || !blob->size;
         offset += part, at += part) {
        model.blob.offset = offset;
        part = end - offset < SPOOL_LARGEST_CHUNK ? end - offset : SPOOL_LARGEST_CHUNK;
        size_t wanted =
            part < SPOOL_LARGEST_CHUNK - sizeof model ? sizeof model + part : SPOOL_LARGEST_CHUNK;
        struct chunk_header *chunk = process_is_recording() ? chunk_open(&model, 0, wanted) : NULL;
        if (!chunk) {
            process_count(&process_state()->lost_records);
            return false;
        }
        part = part < chunk->size - sizeof model ? part : (size_t)chunk->size - sizeof model;
        memcpy(chunk_content(chunk), at, part);
        shared_publish(&chunk->committed, (uint32_t)part);
        chunk_close(chunk);
        if (!blob->size)
            break;
    }
    return true;
}

uint64_t blob_store(const void *data, size_t size)
{
    struct blob blob = {.id = hash_bytes(data, size), .size = size};
    size_t at = blob.id % COUNT_OF(stored);
    lock_take(LOCK_OBJECTS);
    bool is_new = stored[at].id != blob.id || stored[at].by != process_state();
    bool is_kept = is_new && promise(size);
    if (is_kept) {
        stored[at].id = blob.id;
        stored[at].by = process_state();
    }
    lock_drop(LOCK_OBJECTS);
    if (is_kept || (is_new && size <= ALWAYS_SENT))
        send(&blob, data, 0, size);
    else if (is_new)
        process_count(&process_state()->lost_records);
    return blob.id;
}

bool blob_store_as(uint64_t id, const void *data, size_t size)
{
    lock_take(LOCK_OBJECTS);
    bool has_room = promise(size);
    lock_drop(LOCK_OBJECTS);
    return has_room && send(&(struct blob){.id = id, .size = size}, data, 0, size);
}

bool blob_is_full(void)
{
    lock_take(LOCK_OBJECTS);
    bool is_full = !process_is_recording() || promised >= link_blob_allowance();
    lock_drop(LOCK_OBJECTS);
    return is_full;
}

struct blob *blob_open(uint64_t id, size_t size)
{
    lock_take(LOCK_OBJECTS);
    bool has_room = promise(size);
    lock_drop(LOCK_OBJECTS);
    struct blob *blob = has_room ? malloc(sizeof *blob) : NULL;
    uint8_t *bytes = blob ? pages_map(size) : NULL;
    if (!bytes) {
        free(blob);
        process_count(&process_state()->lost_records);
        return NULL;
    }
    *blob = (struct blob){id, size, bytes, .unsent = size};
    return blob;
}

bool blob_send(struct blob *blob, uint8_t *piece, size_t size)
{
    bool is_sent = send(blob, piece, (size_t)(piece - blob->bytes), size);
    blob->unsent -= size;
    pages_discard(piece, size);
    return is_sent;
}

void blob_close(struct blob *blob)
{
    lock_take(LOCK_OBJECTS);
    promised -= blob->unsent < promised ? blob->unsent : promised;
    lock_drop(LOCK_OBJECTS);
    pages_unmap(blob->bytes, blob->size);
    free(blob);
}

void blob_forget(void)
{
    promised = 0;
}
