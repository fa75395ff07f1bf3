/* What holds the kernels back, in words, a table and JSON. Text is interned. */
#pragma once

#include "cmd/summary/next_step.h"
#include "model/limits.h"
#include "output/table.h"

/* Sentences on why the kernel is slow and what to try; "" if nothing is known. */
const char *limits_reason(const struct limits_row *row);
void limits_offer(const struct limits *limits, struct next_step *best);

/* The kernels that take a twentieth of the time, or all for SIZE_MAX. It has no rows if their
 * drivers tell nothing. */
table *limits_table(const struct limits *limits, size_t most_rows);
GPtrArray *limits_shown_rows(const struct limits *limits, size_t most_rows); /* a new list */
const char *limits_footnote(const struct limits *limits, size_t most_rows);

json_t *limits_json(const struct limits *limits);
