/* What `run` tells on stderr once the command has ended. */
#pragma once

#include "common/settings/settings.h"
#include "host/census.h"

#include <stdbool.h>

/* Stores the inventory, then prints the verdicts, or why there is no trace. */
void post_run_report(const char *trace_path, const char *program, struct census_result census,
                     int wait_status, const struct settings *settings);
