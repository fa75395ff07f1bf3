/* Takes steps on a device. It works inside isolated_run(), which any failure ends. Whoever has the
 * steps decides what happens between them, and may have several players take the same ones. */
#pragma once

#include "replay/bindings.h"
#include "values/signature.h"

struct player *player_new(const struct player_options *options);
void player_free(struct player *player);

/* A launch may be run again, any number of times. A check does nothing: see player_found().
 * Returns false only under `keeps_going`. */
bool player_run(struct player *player, const struct step *step);

/* Waits until all queues are idle. */
void player_finish(struct player *player);

/* What lies at a check's place, packed. It is valid until the next step. */
const void *player_found(struct player *player, const struct step *check);

/* Whether that is the check's content, bit for bit. */
bool player_matches(struct player *player, const struct step *check);

/* The same, but for bytes that may be what new memory was filled with. */
bool player_matches_but_for(struct player *player, const struct step *check,
                            bool (*is_ignored)(uint8_t found));
/* Part of a step's content, with its addresses as they are in this replay. */
void player_content(struct player *player, const struct step *step, size_t offset, void *bytes,
                    size_t size);

/* What a launch's arguments are declared as. The player must have `wants_argument_info`. */
const struct signature *player_signature(struct player *player, const struct launch *launch);
