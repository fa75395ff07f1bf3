/* The second pass, which tells whether there is anything to explain. */
#pragma once

#include "cmd/verify/job.h"

/* Takes the run with poison, and looks for races (races.h). The result is isolated_run()'s, with
 * "differs", the first read that is not the first pass's, or 0; with "unlike_recording", the first
 * that is not the recorded one; and with "varying" and "has_found" of struct races. It stops at
 * that read, but not before the launch `last_new`. */
json_t *second_run_take(const struct job *job, gint64 spare_us, uint64_t last_new,
                        unsigned timeout_s);
