/* Writes before and past memory. They stay in the guard bands around it, so a pass looks there only
 * once, and another pass then looks after each launch of the memory that was hit. A sub-buffer has
 * its parent's bytes around it instead, which are compared across each launch. */
#pragma once

#include "cmd/verify/batch.h"
#include "cmd/verify/pass.h"

/* For each step, after it has run. */
void bounds_arm(struct player *player, const struct step *step);

/* Of a buffer or an allocation. */
bool bounds_has_bands(const struct pass *pass, const struct region *region);
/* Arms those of the latest launch again. */
void bounds_rearm(const struct pass *pass);

/* Of the arguments in the storage, one that may be written, and then the nearest to that side. */
const struct region *bounds_nearest(const struct pass *pass, const struct resource *storage,
                                    bool is_past);

/* The latest launch's output depends on the byte at `place`, which lies outside the storage. */
void bounds_report_read(const struct pass *pass, const struct region *region, int64_t place);

/* Whether the bands are as they were armed. It waits for the device. */
bool bounds_are_whole(struct player *player, const struct resource *storage);

/* Names the latest launch if it has hit the bands, and arms them again. */
void bounds_blame(const struct pass *pass, const struct resource *storage);

/* For the two sides of a launch. The first gives what the second takes over, which may be NULL. */
GPtrArray *bounds_before(const struct pass *pass, struct batch *batch);
void bounds_after(GPtrArray *margins, struct batch *batch);
