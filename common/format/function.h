/* A function's description, from its `function` note. */
#pragma once

#include "ocltrace.h"

/* Returns NULL if its calls could not be decoded. */
struct ocltrace_function *function_from_note(const struct ocltrace_note *note);
void function_free(struct ocltrace_function *function);
