/* The pass that compares two devices. After each launch the second gets the first's output, so both
 * always start from the same input, and rounding cannot pile up. */
#pragma once

#include "cmd/verify/job.h"

/* `avoided` has the names of kernels that the second device is not to run. The result is
 * isolated_run()'s, with "devices" and "compared", the number of launches. */
json_t *against_run(const struct job *job, const GPtrArray *avoided, unsigned timeout_s);
