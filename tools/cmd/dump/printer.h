/* Prints a trace's events, one a line. */
#pragma once

#include "cmd/dump/options.h"

#include <stdio.h>

/* Prints one process after another. If it `follows`, it prints calls while they are being made
 * instead, and returns once the trace has processes and all have ended. */
void printer_dump(struct ocltrace *trace, const struct dump_options *options, FILE *file);

/* Waits for the trace to appear, and prints it with dump's defaults. Returns once `still_running`,
 * which is asked often, has said no and the rest has been printed. */
void printer_log(const char *path, FILE *file, bool (*still_running)(void *context), void *context);
