#pragma once

#include "common/api/api.h"

/* Makes sure that the trace has the function's `function` note. Without it, no reader could step
 * over the function's calls, so they must not be written. */
bool schema_describe(enum call_id id);
