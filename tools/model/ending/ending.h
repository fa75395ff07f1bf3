/* How a process's run ended, or how it stands if it is live. Every command takes its word on hangs
 * and crashes from here. docs/hangs.md has the rules. */
#pragma once

#include "model/ending/diagnosis.h"
#include "model/walk.h"

/* Whether a failed call of the function can be how a driver tells of a kernel's crash. */
bool ending_may_tell(const struct ocltrace_function *function);

/* For a walk that has been read as far as it goes. `has_errors` is whether it met a failed command,
 * or a failed call that ending_may_tell(). Only a process that may be sick is read again. */
struct ending ending_of(const struct walk *walk, bool has_errors);

bool ending_blames_fork(const struct ending *ending);

const char *ending_word(enum ending_kind kind); /* "stuck", "crashed", or NULL */

/* Time in which a thread waited for a device, and kept a processor busy all the same. */
struct spinning {
    const char *function; /* NULL if that did not happen, or does not matter */
    uint64_t spun_ns;
};
struct spinning ending_spinning(const struct walk *walk);
