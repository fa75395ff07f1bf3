/* OCLTRACE_RING: once the file is full, the oldest closed chunk of calls is written again. */
#pragma once

#include "common/format/format.h"

#include <stdbool.h>
#include <stddef.h>

/* All the chunks of calls have this size, so that any can take the place of any other. */
size_t ring_chunk_size(void);

/* How far chunks of this kind may grow the file. Calls leave room for the facts that name them. */
uint64_t ring_ceiling(enum chunk_kind kind);

/* Empties a chunk of at least `least` bytes and hands it over. */
bool ring_reclaim(int fd, uint64_t least, uint64_t *offset, uint64_t *size);
