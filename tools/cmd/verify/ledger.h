/* What the first pass learns about each piece of storage, for the later ones. */
#pragma once

#include "cmd/verify/job.h"
#include "replay/resource.h"

/* Zeros until something is put. */
struct ledger_entry {
    uint8_t integer_size, float_size; /* the widest of each that a kernel takes it as, or 0 */
    bool is_overrun;                  /* its guard bands were written */
};

struct ledger_entry ledger_get(const struct job *job, const struct resource *storage);
void ledger_put(const struct job *job, const struct resource *storage, struct ledger_entry entry);
