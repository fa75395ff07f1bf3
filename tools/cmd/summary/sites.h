/* What `summary --stacks` and `summary --folded` print. */
#pragma once

#include "model/symbols/sites.h"

#define SITES_WEIGHTS "host", "device", "calls"
enum sites_weight { SITES_BY_HOST, SITES_BY_DEVICE, SITES_BY_CALLS };

/* Each also warns of a trace with no stacks, and of files whose symbols could not be read. */
void sites_print(FILE *out, const struct sites *sites, size_t most_rows);
json_t *sites_json(const struct sites *sites);

/* One line a stack, outermost frame first, as flame graph tools read them. */
void sites_print_folded(FILE *out, const struct sites *sites, enum sites_weight weight);
