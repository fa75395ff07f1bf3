#include "record/blob.h"

#include "os/locks.h"
#include "os/shared.h"
#include "record/hash.h"
#include "record/process.h"
#include "record/table.h"

#include <string.h>

/* The value is the state of the process that stored the blob, which a fork changes. */
static struct table stored;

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
    if (table_find(&stored, id) != process_state() && (blob = blob_open(id, size)))
        table_put(&stored, id, process_state());
    lock_drop(LOCK_OBJECTS);
    if (blob) {
        memcpy(chunk_content(blob), data, size);
        blob_close(blob, true);
    }
    return id;
}
