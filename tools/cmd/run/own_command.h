/* How `run` was called, for the trace, so that advice can repeat the user's own command. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Adds OCLTRACE_COMMAND to an environment that holds the settings as the user gave them. */
GStrv own_command_add(GStrv environment, char **command, bool names_output);
