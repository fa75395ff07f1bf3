/* Prints a trace's calls while they are being made. */
#ifndef CMD_DUMP_FOLLOW_H
#define CMD_DUMP_FOLLOW_H

#include "cmd/dump/options.h"

#include <stdio.h>

/* Returns once the trace has processes and all have ended. */
void follow_trace(struct ocltrace *trace, const struct dump_options *options, FILE *file);

/* Waits for the trace to appear, and prints it with dump's defaults. Returns once `still_running`,
 * which is asked often, has said no and the rest has been printed. */
void follow_log(const char *path, FILE *file, bool (*still_running)(void *context), void *context);

#endif
