/* Long runs of bytes, which go to the trace in parts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stores the bytes unless equal ones are there already. Returns their id, which is their
 * hash_bytes(), even if there was no room for them. */
uint64_t blob_store(const void *data, size_t size);

/* Stores the bytes under an id of the caller's. False means that the trace cannot keep them. */
bool blob_store_as(uint64_t id, const void *data, size_t size);

/* Whether the trace can keep no more. */
bool blob_is_full(void);

/* One that is filled piece by piece, and takes memory only for the pieces on their way. */
struct blob {
    uint64_t id;
    size_t size;
    uint8_t *bytes;
    size_t unsent;
};

/* NULL means that the trace could not keep so much. */
struct blob *blob_open(uint64_t id, size_t size);

/* Sends a piece of `bytes` that has been filled. Readers see the blob once they have all of it. */
bool blob_send(struct blob *blob, uint8_t *piece, size_t size);

void blob_close(struct blob *blob);

/* In a forked child. */
void blob_forget(void);
