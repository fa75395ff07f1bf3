/* Guard bands for an image. It cannot lie inside a larger one, but a CPU's driver takes the host's
 * memory in place, and that can. */
#pragma once

#include "replay/bindings.h"

/* Changes the arguments of the call that makes it, unless the device or the room forbids. */
void image_bands_prepare(struct player *player, const struct step *step, uint64_t *words);
/* After that call, which may have failed. */
void image_bands_attach(struct player *player, const struct resource *image, cl_mem handle);
/* The host's address for an offset that lies before the image or past it. */
char *image_bands_at(struct player *player, const struct resource *image, int64_t offset);
