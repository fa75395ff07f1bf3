/* The file behind a command's name. */
#pragma once

#include <stdbool.h>

/* As in a shell. */
enum { EXECUTABLE_CANNOT_RUN = 126, EXECUTABLE_NOT_FOUND = 127 };

/* Returns 0 if there is such a program; otherwise says why not, and returns one of the above. */
int executable_check(const char *name);

/* Whether it is a 32-bit program and the tool a 64-bit one, or the other way round. */
bool executable_has_other_width(const char *name);

/* Why the library cannot enter the program, to follow its name in a sentence; or NULL. */
const char *executable_obstacle(const char *name);
