/* The wall time of two runs: of an iteration of their loop, and of all but builds and start-up. */
#pragma once

#include "cmd/diff/equal_work.h"
#include "cmd/diff/timing.h"

/* Returns a list of struct timing, named "iteration" and "run". Either may be missing. */
GArray *wall_compare(const struct profile *a, const struct profile *b,
                     const struct equal_work *work);
