/* Casts that make a pointer to global memory writable, whatever its declaration said. */
#pragma once

#include "model/source/tokens.h"

/* If such a cast opens here, returns its operand; or else a `first` of NULL. */
struct cast {
    const struct token *first, *last;
};
struct cast casts_at(const struct token *open);

/* Whether there is one in a macro, or in a function that is no kernel. */
bool casts_are_outside_kernels(const char *source);
