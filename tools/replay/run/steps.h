/* The steps of a whole process that was recorded with --data.
 *
 * Its threads become one. Calls that failed, queries and callbacks leave no step, but a poll or a
 * callback that showed a command's end becomes a wait. Programs and kernels are made just before
 * their first launch. The stream ends with a wait for every queue. */
#pragma once

#include "replay/changes.h"
#include "replay/steps.h"

/* `changes` may be NULL. A source is used only if its name has a program's key. */
struct steps *steps_of_run(const struct ocltrace *trace, const struct ocltrace_process *process,
                           const struct changes *changes);

/* Whether the process was recorded with --data, and launched or moved anything. */
bool steps_of_run_exist(const struct ocltrace_process *process);
/* For a trace that was made with its data, and yet has no such process: why. Otherwise NULL. */
const char *steps_of_run_why_none(const struct ocltrace *trace);

/* The serials of the buffers that images are made on. Not every driver can make one on a
 * sub-buffer, so they must go without guard bands. */
GHashTable *steps_of_run_pictured(const struct ocltrace *trace,
                                  const struct ocltrace_process *process);
