/* Holds a summary against what the program `soak` printed. The benchmark uses this too. */
#pragma once

#include <jansson.h>

/* Returns NULL if every count is the same, or else a new text of those that are not. */
char *soak_counts_compare(const char *printed, json_t *summary);
