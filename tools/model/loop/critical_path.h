/* The chain of commands and gaps that sets the length of some iterations. It is followed backwards:
 * from each command to what it waited for last. */
#pragma once

#include "model/loop/history.h"

struct critical_path {
    GHashTable *times;           /* by a type's number, a struct path_times */
    uint64_t host_ns, launch_ns; /* the gaps: before the next enqueue call, and after it */
};

struct path_times {
    uint64_t all_ns, on_path_ns;
};

/* From the start of one command to that of a later one. NULL if too little of that was timed. */
struct critical_path *critical_path_new(const struct history *history, size_t first, size_t last);
void critical_path_free(struct critical_path *path); /* takes NULL */

/* How much of a type's time lies on the path, from 0 to 1. */
double critical_path_share(const struct critical_path *path, uint32_t type);
