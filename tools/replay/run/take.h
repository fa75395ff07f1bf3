/* Launches out of a whole run: a replay up to them, under the library, which captures them. */
#pragma once

#include "ocltrace.h"

#include <glib.h>
#include <jansson.h>

struct take {
    const struct ocltrace *trace;
    const struct ocltrace_process *process;
    const char *launches; /* as --capture takes them */
    const char *device;   /* a selector, or NULL */
    const char *path;     /* of the trace that gets the captures */
    unsigned timeout_s;
};

/* As isolated_run(), with the "launches" that were taken, and the "reads" and "reads_matching"
 * before the last. Their recorded output is that of this replay, on "device". */
json_t *take_launches(const struct take *take);

/* How long a replay of the process may take no step, by default. */
unsigned take_timeout_s(const struct ocltrace_process *process);

/* Takes them from each process of `trace` that has data, or from `only` that one, and opens the
 * result, which is no longer on disk. `origins`, unless it is NULL, gets a struct capture_origin
 * for each. Returns NULL after saying why. */
struct ocltrace *take_and_open(const struct ocltrace *trace, const struct ocltrace_process *only,
                               const char *launches, GArray *origins);
