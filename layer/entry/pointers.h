/* Function pointers that the program looks up by name. */
#pragma once

#include "record/loader.h"

/* What to give the program in place of `real`. If that has to be `real` itself, the trace says
 * that the function is not recorded. `platform` may be NULL. */
void *pointers_wrap(struct loader *loader, cl_platform_id platform, const char *name, void *real);

/* The same, for a function whose binding is settled. */
void *pointers_bind(enum call_id id, struct binding binding);
