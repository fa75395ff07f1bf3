/* The files that a build included, which `--data` and `--capture` store. */
#pragma once

#include "ocltrace.h"

/* The source, which ends in a NUL, with those files in the place of their directives, so that it
 * needs none on disk. To be freed with g_free(). NULL if the trace has no file for the build, lacks
 * one, or the result would be over 64 MiB. */
char *includes_expand(const struct ocltrace_facts *facts, uint64_t build, const char *source,
                      size_t *size);
