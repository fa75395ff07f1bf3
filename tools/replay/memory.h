/* A player's own way to the memory that steps have made, past the steps' queues. */
#pragma once

#include "replay/bindings.h"

/* The offset counts from the start of `memory`, and may reach into its storage's guard bands. An
 * image goes whole, with packed rows. These do not wait for what the steps' queues are doing. */
void player_read(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                 void *bytes);
void player_write(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                  const void *bytes);

/* The same, but over only at player_finish(). */
void player_read_later(struct player *player, const struct resource *memory, int64_t offset,
                       size_t size, void *bytes);

/* Sets all of it, and not its guard bands. */
void player_fill(struct player *player, const struct resource *memory, uint8_t byte);
