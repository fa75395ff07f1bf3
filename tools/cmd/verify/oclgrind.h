/* The source line of a fault, from running its launch alone on Oclgrind's simulated device. */
#pragma once

#include "cmd/verify/job.h"

/* For an overrun, a crash or a race, adds "line" and "source" to the finding, or else "no_line"
 * with the reason. */
void oclgrind_locate(const struct job *job, json_t *finding);
