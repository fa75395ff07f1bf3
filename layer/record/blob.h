/* Long runs of bytes, each in a chunk of its own. */
#pragma once

#include "record/chunk.h"

#include <stdbool.h>

/* Stores the bytes unless equal ones are there already. Returns their id, which is their
 * hash_bytes(), even if there was no room for them. */
uint64_t blob_store(const void *data, size_t size);

/* Maps room for `size` bytes, to be written in place at chunk_content(). NULL means no room. */
struct chunk_header *blob_open(uint64_t id, size_t size);

/* Unmaps the blob. Readers see it only if it is `whole`. */
void blob_close(struct chunk_header *blob, bool whole);
