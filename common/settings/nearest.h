#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The index of the word that takes the fewest edits to reach, ignoring letter case.
 * Completing an abbreviation counts as one edit. */
size_t nearest_word(const char *typed, const char *const *words, size_t count);

/* The same among OpenCL's constants, whose CL_ may be left out. True if it is the one typed. */
bool nearest_constant(const char *typed, const char *const *names, size_t count, size_t *index);
