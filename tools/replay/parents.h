/* PoCL 3.1 crashes on some copies to or from a sub-buffer, which guard bands make of every buffer.
 * There, those copies go through the parent. */
#pragma once

#include "replay/bindings.h"

/* Changes the arguments of a call. They may then point into `origins`. */
void parents_redirect(struct player *player, const struct step *step, uint64_t *words,
                      size_t origins[2][3]);
