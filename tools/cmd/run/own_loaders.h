/* The loaders that a command may use instead of the system's. */
#pragma once

#include <glib.h>

/* The paths of those that it is linked to, and of any in its own directory or prefix, as in a conda
 * environment. The command itself is not started. */
GPtrArray *own_loaders_find(const char *name);
