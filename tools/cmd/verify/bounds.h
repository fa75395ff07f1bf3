/* Writes before and past memory. They stay in the guard bands around it, so a pass looks there only
 * once, and another pass then looks after each launch of the memory that was hit. A sub-buffer has
 * its parent's bytes around it instead, which are compared across each launch. */
#pragma once

#include "cmd/verify/batch.h"
#include "cmd/verify/pass.h"

/* For each step, after it has run. */
void bounds_arm(struct player *player, const struct step *step);

/* Whether the bands are as they were armed. It waits for the device. */
bool bounds_are_whole(struct player *player, const struct resource *storage);

/* Names the latest launch if it has hit the bands, and arms them again. */
void bounds_blame(const struct pass *pass, const struct resource *storage);

/* For the two sides of a launch. The first gives what the second takes over, which may be NULL. */
GPtrArray *bounds_before(const struct pass *pass, struct batch *batch);
void bounds_after(GPtrArray *margins, struct batch *batch);
