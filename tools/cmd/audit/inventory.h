/* What this machine offers now, as a probe records it in a temporary trace. */
#pragma once

#include "cmd/audit/survey.h"
#include "host/probe.h"

typedef struct inventory {
    probe *probe;
    const struct usage *usage;     /* NULL if the probe recorded nothing */
    const struct machine *machine; /* empty in that case */
    struct survey *survey;
    struct ocltrace *trace;
    char *directory;
} inventory;

/* The arguments are as for probe_inventory(). */
inventory *inventory_take(const char *loader, const char *const *changes);
void inventory_free(inventory *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(inventory, inventory_free)

/* Reads a trace that the tool has recorded in a temporary directory, which it takes over. It has
 * no probe. */
inventory *inventory_read(char *directory, const char *path);

/* Why the list may not be whole, as a sentence; NULL if the probe finished. Interned. */
const char *inventory_problem(const inventory *self);
