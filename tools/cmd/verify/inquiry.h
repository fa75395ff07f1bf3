/* Which passes a process gets. A healthy one needs two, and each further one follows a lead. */
#pragma once

#include "cmd/verify/job.h"

/* An object with "findings", "unchecked", "launches", "reads" and "devices"; with "against" and
 * "compared" if a second device was asked for; and with "error", and perhaps "log", if the checks
 * could not be taken to the end. */
json_t *inquiry_hold(const struct verify_options *options, struct ocltrace *trace,
                     const struct ocltrace_process *process);
