/* Chunks of the spool, which the writer copies to the trace file and hands back. */
#pragma once

#include "writer/spool.h"

/* Starts on a new spool of that many bytes. */
void chunk_begin(struct spool *spool, size_t size);

/* A chunk of about `wanted` bytes, which always has `needed` after its header. `model` gives all of
 * the header but its size. If the spool is full it waits for the writer, and returns NULL if that
 * is stuck or has nothing to give back. */
struct chunk_header *chunk_open(const struct chunk_header *model, size_t needed, size_t wanted);

void chunk_close(struct chunk_header *chunk);

static inline uint8_t *chunk_content(struct chunk_header *chunk)
{
    return (uint8_t *)(chunk + 1);
}
