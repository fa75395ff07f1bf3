/* Compilers print to stderr, such as "1 warning generated.", besides writing their log. */
#pragma once

#include "common/api/api.h"

/* Puts functions in the table that keep its builds, compiles and links silent. It is for the one
 * loader of a process, inside isolated_run(). */
void hushed_install(void *functions[CALL_COUNT]);
