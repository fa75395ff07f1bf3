/* What holds the kernels back, in words, a table and JSON. Text is interned. */
#pragma once

#include "cmd/summary/limits_reasons.h"
#include "output/table.h"

/* The kernels that take a twentieth of the time, or all for SIZE_MAX. It has no rows if their
 * drivers tell nothing. */
table *limits_table(const struct limits *limits, size_t most_rows);
GPtrArray *limits_shown_rows(const struct limits *limits, size_t most_rows); /* a new list */
const char *limits_footnote(const struct limits *limits, size_t most_rows);

json_t *limits_json(const struct limits *limits);
