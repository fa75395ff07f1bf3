#include "record/blob.h"

#include "os/compiler.h"
#include "os/locks.h"
#include "os/shared.h"
#include "record/hash.h"
#include "record/process.h"

#include <string.h>

/* The blobs stored lately, each with the state of the process that stored it, which a fork changes.
 * One that has lost its place here is stored again, which readers allow. */
static struct {
    uint64_t id;
    const struct process_state *by;
} stored[4096];

struct chunk_header *blob_open(uint64_t id, size_t size)
{
    struct chunk_header model = {.kind = CHUNK_BLOB, .blob = {.id = id, .length = size}};
    struct chunk_header *blob = process_open_chunk(model, size, 0);
    if (!blob)
        process_count(&process_state()->lost_records);
    return blob;
}

void blob_close(struct chunk_header *blob, bool whole)
{
    shared_publish(&blob->blob.whole, whole);
    chunk_unmap(blob);
}

uint64_t blob_store(const void *data, size_t size)
{
    uint64_t id = hash_bytes(data, size);
    lock_take(LOCK_OBJECTS);
    struct chunk_header *blob = NULL;
    size_t at = id % COUNT_OF(stored);
    if ((stored[at].id != id || stored[at].by != process_state()) && (blob = blob_open(id, size))) {
        stored[at].id = id;
        stored[at].by = process_state();
    }
    lock_drop(LOCK_OBJECTS);
    if (blob) {
        memcpy(chunk_content(blob), data, size);
        blob_close(blob, true);
    }
    return id;
}
