/* Folds a polling loop's repeated calls into RECORD_REPEATS. */
#pragma once

#include "ocltrace.h"

/* In place, among whole records of a calls chunk. `functions` is by kind. Returns the new size, and
 * raises `folded_calls`. */
size_t squeeze(struct ocltrace_function *const *functions, uint8_t *bytes, size_t size,
               uint64_t *folded_calls);
