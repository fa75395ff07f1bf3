/* Reads before and past memory. They leave no mark, but the launch's output changes with what the
 * guard bands hold. */
#pragma once

#include "cmd/verify/snapshot.h"

/* Runs the latest launch again from `before`, and leaves its memory in any state. `after` is what
 * it gives with the bands as they are armed. */
void overreads_find(const struct pass *pass, const struct step *step, const snapshot *before,
                    const snapshot *after);
