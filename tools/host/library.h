/* Where libocltrace.so is. */
#pragma once

#include <stdbool.h>

#define LIBRARY_NAME "libocltrace.so"

/* An absolute path that can stand in LD_PRELOAD and OPENCL_LAYERS, valid until the tool exits.
 * Returns NULL after saying why there is none. */
const char *library_path(void);

/* Whether the library at that path has a 32-bit one beside it. */
bool library_has_32_bit(const char *path);
