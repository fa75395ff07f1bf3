/* Reads that wait in the queue behind the launches, so that one wait serves hundreds of them. */
#pragma once

#include "replay/bindings.h"
#include "replay/memory.h"

struct batch *batch_new(struct player *player);

/* Takers get pieces that hold whole elements. They are called in the order of these calls, at the
 * latest by batch_finish(). They must not use the batch themselves. */
void batch_read(struct batch *batch, const struct resource *memory, int64_t offset, size_t size,
                player_looker *take, void *context);
void batch_then(struct batch *batch, void (*act)(void *context), void *context);

void batch_finish(struct batch *batch);
