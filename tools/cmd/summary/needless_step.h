/* The next step, where uploads of what the device already has are worth most. */
#pragma once

#include "cmd/summary/next_step.h"
#include "model/symbols/traffic.h"

/* To tell, it must follow every kernel's arguments. So it reads the trace again, and only if
 * repeated uploads take enough time to beat `best`. */
void needless_offer(struct ocltrace *trace, const struct profile *profile,
                    const struct traffic *traffic, struct next_step *best);
