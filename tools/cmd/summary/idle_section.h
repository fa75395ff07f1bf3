/* The summary's section on the host: its processor time, and where it leaves the devices idle. */
#pragma once

#include "cmd/summary/sections.h"
#include "model/symbols/idle.h"
#include "output/json.h"

/* Interned, and "" if there is nothing to say. The first goes above the table and the second
 * below. */
const char *idle_sentences(const struct profile *profile, const struct idle *idle);
const char *idle_footnote(const struct profile *profile, const struct idle *idle);

/* A new table of the places that matter, at most so many. */
table *idle_table(const struct profile *profile, const struct idle *idle, size_t most_rows);

void idle_offer(const struct profile *profile, const struct idle *idle, struct next_step *best);
json_t *idle_json(const struct idle *idle);
