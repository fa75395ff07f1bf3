/* The names of OpenCL's status codes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Side by side, starting with CL_SUCCESS. */
extern const char *const error_names[];
extern const int32_t error_codes[];
extern const size_t error_count;

/* NULL for a code that has no name. */
const char *error_name(int32_t code);
