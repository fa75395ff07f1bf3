#pragma once

#include <stddef.h>

/* The index of the word that takes the fewest edits to reach, ignoring letter case.
 * Completing an abbreviation counts as one edit. */
size_t nearest_word(const char *typed, const char *const *words, size_t count);
