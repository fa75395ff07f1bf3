/* Stretches in which a program's thread runs the library's code, so that readers blame neither the
 * program nor the driver for them. */
#pragma once

#include "record/thread.h"

/* Records one, unless it is too short to matter. It ended at `end`, and `now` is no earlier. */
void own_time_write(struct thread *thread, uint64_t start, uint64_t end, uint64_t now);

static inline void own_time_since(struct thread *thread, uint64_t start)
{
    uint64_t now = clock_ticks();
    own_time_write(thread, start, now, now);
}
