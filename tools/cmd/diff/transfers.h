/* The transfers of two runs, by direction, on whichever devices. */
#pragma once

#include "cmd/diff/equal_work.h"
#include "cmd/diff/timing.h"

/* Returns a list of struct timing. The growth of a direction that only B has is its time over that
 * of all A's commands. */
GArray *transfers_compare(const struct profile *a, const struct profile *b,
                          const struct equal_work *work);
