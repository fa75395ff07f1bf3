/* The one file that a command and all its children record into. */
#pragma once

#include <stdbool.h>

/* The absolute path for this process to become `program` with. The `given` pattern may be NULL, or
 * name a directory. An MPI or Slurm rank gets a path of its own. Returns NULL after saying why. */
char *destination_choose(const char *given, const char *program);

/* Checks that a trace can be written there, and makes an earlier one PATH.old. Nothing else is
 * ever moved or replaced. Returns false after saying why. */
bool destination_clear(const char *path);

/* The value of OCLTRACE_OUTPUT that stands for exactly this path. */
char *destination_pattern(const char *path);
