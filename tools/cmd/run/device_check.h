/* What `ocltrace run` does about devices, before and after its command. */
#pragma once

#include "common/settings/settings.h"

/* Returns false, after listing the devices on stderr, if --device or --hide matches none or they
 * leave none, both with the system's loader and with the command's own. It costs nothing when
 * neither is set. */
bool device_check_choice(const char *command, const struct settings *settings);

/* Appends what this machine offers to a trace that the command has just made. It loads the loaders
 * that the trace names, so it is not for anybody else's trace. */
void device_check_store_inventory(const char *trace_path);
