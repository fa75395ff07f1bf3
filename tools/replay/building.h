/* How a player builds a program. */
#pragma once

#include "replay/bindings.h"

/* Returns NULL after player_refuse(). A failed build's log is the isolated result's "log". */
cl_program building_build(struct player *player, const struct step *step);
