/* The traces that a path held before: PATH.old is the last, and PATH.old.1, PATH.old.2 and so on
 * are those before it, oldest first. docs/traces.md says how many stay. */
#pragma once

#include <stdbool.h>

enum occupant { OCCUPANT_NONE, OCCUPANT_EMPTY, OCCUPANT_TRACE, OCCUPANT_OTHER };

enum occupant earlier_occupant(const char *path);

/* Makes the trace at `path` the last of them. It names what it removes, and unless it is quiet what
 * it renames. Returns why it cannot, or NULL. */
const char *earlier_set_aside(const char *path, bool is_quiet);

/* Whether that could rename or remove this file. */
bool earlier_may_displace(const char *path, const char *file);
