/* The main loop, in words and as a table. */
#pragma once

#include "model/profile.h"
#include "output/table.h"

/* A new list of interned sentences, and the parts of an iteration. Both are empty without a loop.
 */
GPtrArray *loop_sentences(const struct profile *profile);
table *loop_table(const struct profile *profile, size_t most_rows);
