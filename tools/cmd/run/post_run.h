/* What `run` tells on stderr once the command has ended. */
#pragma once

#include <stdbool.h>

/* Stores the inventory, then prints the verdicts, or why there is no trace. */
void post_run_report(const char *trace_path, const char *program, int wait_status, bool quiet);
