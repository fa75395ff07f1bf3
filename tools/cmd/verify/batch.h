/* Reads that wait in the queue behind the launches, so that one wait serves hundreds of them. */
#pragma once

#include "replay/bindings.h"

/* Gets a piece that lies `at` bytes into what was asked for. Pieces hold whole elements. */
typedef void batch_taker(void *context, const uint8_t *bytes, size_t at, size_t size);

struct batch *batch_new(struct player *player);

/* Takers are called in the order of these calls, at the latest by batch_finish(). They must not use
 * the batch themselves. */
void batch_read(struct batch *batch, const struct resource *memory, int64_t offset, size_t size,
                batch_taker *take, void *context);
void batch_then(struct batch *batch, void (*act)(void *context), void *context);

void batch_finish(struct batch *batch);
