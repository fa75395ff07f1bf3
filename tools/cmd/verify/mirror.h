/* Launches whose work-items run in the reverse order. A kernel without a race cannot tell, while
 * the timing of a device may favour the same work-item in every run. The kernel is built again,
 * with macros that count its ids down. */
#pragma once

#include "cmd/verify/pass.h"

struct mirror *mirror_new(const struct pass *pass);
/* For each step. */
void mirror_follow(struct mirror *self, const struct step *step);
/* Runs the latest launch. Returns false if it cannot be reversed. */
bool mirror_run(struct mirror *self, const struct step *step);
