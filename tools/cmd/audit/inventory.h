/* What this machine offers now, as a probe records it in a temporary trace. */
#ifndef CMD_AUDIT_INVENTORY_H
#define CMD_AUDIT_INVENTORY_H

#include "cmd/audit/machine.h"
#include "host/probe.h"

typedef struct inventory {
    probe *probe;
    struct usage *usage;     /* NULL if the probe recorded nothing */
    struct machine *machine; /* empty in that case */
    struct ocltrace *trace;
    char *directory, *path;
} inventory;

/* The arguments are as for probe_inventory(). */
inventory *inventory_take(const char *loader, const char *const *changes);
void inventory_free(inventory *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(inventory, inventory_free)

/* Why the list may not be whole, as a sentence; NULL if the probe finished. Interned. */
const char *inventory_problem(const inventory *self);

#endif
