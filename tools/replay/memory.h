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

/* Gets a piece that lies `at` bytes into what was asked for. */
typedef void player_looker(void *context, const uint8_t *bytes, size_t at, size_t size);
/* Shows the bytes where they lie, once the player's own queue has got there. Returns false where
 * that would be no faster than a read. */
bool player_look(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                 player_looker *look, void *context);

/* Whether new memory is known to start as zeros. */
bool player_finds_zeros(struct player *player, const struct resource *storage);
/* Sets all of it, and not its guard bands. */
void player_fill(struct player *player, const struct resource *memory, uint8_t byte);
