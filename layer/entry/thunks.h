/* Function pointers to hand out. A pointer cannot carry a closure, so each function has a few
 * copies of its entry point, and each copy serves one binding. */
#pragma once

#include "record/loader.h"

/* A pointer that records calls and forwards them as `binding` says, which is copied. The same
 * binding gives the same pointer. NULL means that the function's copies have run out. */
void *thunks_bind(enum call_id id, struct binding binding);
