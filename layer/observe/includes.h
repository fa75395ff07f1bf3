/* The files that a source includes, so that it can be built where they are not. */
#pragma once

#include <stdint.h>

/* Stores those that can be found, with an `includes` note if there are any. */
void includes_store(uint32_t build, const char *source, const char *options);
