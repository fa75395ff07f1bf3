/* Launches whose work-items run in the reverse order. A kernel without a race cannot tell, while
 * the timing of a device may favour the same work-item in every run. The kernel is built again,
 * with macros that count its ids down. */
#pragma once

#include "cmd/verify/pass.h"

enum mirror_way {
    MIRROR_REVERSED,
    /* Without fast math, under which each build may round in its own way. */
    MIRROR_STRICT,
    MIRROR_STRICT_REVERSED,
    MIRROR_WAYS,
};

struct mirror *mirror_new(const struct pass *pass);
/* For each step. */
void mirror_follow(struct mirror *self, const struct step *step);
/* Runs the latest launch. Returns false if it cannot be reversed. */
bool mirror_run(struct mirror *self, const struct step *step, enum mirror_way way);
