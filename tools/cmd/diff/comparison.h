/* Two runs side by side, in words, tables and JSON. */
#pragma once

#include "cmd/diff/changes.h"
#include "cmd/diff/timings.h"

#include <jansson.h>

struct comparison {
    const char *paths[2];
    const struct profile *profiles[2];
    GPtrArray *changes;
    struct timings timings;
    bool has_limit;
    double limit; /* on growth, as a fraction */
};

bool comparison_fails(const struct comparison *comparison);
void comparison_print(FILE *out, const struct comparison *comparison, size_t most_rows);
json_t *comparison_json(const struct comparison *comparison);
