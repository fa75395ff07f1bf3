/* Which devices are one physical processor. Equal names prove nothing. */
#ifndef CMD_AUDIT_HARDWARE_H
#define CMD_AUDIT_HARDWARE_H

#include "cmd/audit/machine.h"
#include "output/findings.h"

/* Sets each device's `hardware`. */
void hardware_group(struct machine *machine);

bool hardware_has_uuid(const struct device *device);

/* Whether any device that is this processor ran kernels. */
bool hardware_ran(const struct machine *machine, const struct machine_device *device);

/* What tells this processor from others of its kind, such as "PCI 0000:3b:00.0"; or "". Interned.
 */
const char *hardware_address(const struct machine_device *device);

/* Adds a `same-hardware` finding for each processor that is several devices. */
void hardware_find(const struct machine *machine, GPtrArray *findings);

/* A new sentence, such as "These 3 devices are 2 physical processors: 1 GPU and 1 CPU." */
char *hardware_count_sentence(const struct machine *machine);

#endif
