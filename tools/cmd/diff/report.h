/* A comparison in words, tables and JSON. The gate may be NULL. */
#pragma once

#include "cmd/diff/gate.h"

#include <jansson.h>

void diff_print(FILE *out, char *const paths[2], const struct comparison *comparison,
                const struct gate *gate, size_t most_rows);
json_t *diff_json(const struct comparison *comparison, const struct gate *gate);
