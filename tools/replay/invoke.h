/* Calling any function of the API table with its arguments as numbers. */
#pragma once

#include "common/api/api.h"

/* Returns the result in the same way, or 0 if there is none. */
uint64_t invoke(enum call_id id, void *function, const uint64_t *arguments);
