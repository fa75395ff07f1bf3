/* The one file that a command and all its children record into. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The absolute path for this process to become `program` with. The `given` pattern may be NULL, or
 * name a directory. An MPI or Slurm rank gets a path of its own. Returns NULL after saying why. */
char *destination_choose(const char *given, const char *program);

/* A descriptor that keeps other runs off one path, for as long as any process has it. */
int destination_new_claim(void);

/* Checks that a trace can be written there and that no other run is doing so, and sets an earlier
 * one aside, as earlier.h says. Nothing else is ever moved or replaced. If another host is writing
 * there, `*path` becomes this host's own. Returns false after saying why. */
bool destination_clear(char **path, int claim, bool is_quiet);

/* After a run that began at that real time: the path, or the one that the library took instead
 * because another host came first. */
char *destination_locate(const char *path, int64_t since_us);

/* Adds to the trace's count of processes that could not write to it. */
bool destination_count_unrecorded(const char *path, unsigned count);

/* The value of OCLTRACE_OUTPUT that stands for exactly this path. */
char *destination_pattern(const char *path);
