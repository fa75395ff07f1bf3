/* An audit, and a machine, for people and as JSON. */
#pragma once

#include "cmd/audit/audit.h"

/* Unless `in_full`, long lists are cut short. */
void report_audit(const audit *self, bool in_full, FILE *out);
void report_verdict(const audit *self, FILE *out);
void report_advice(const audit *self, FILE *out);

/* What the programs did with it: "4 kernel launches", "listed only". Interned. */
const char *report_device_use(const struct machine_device *device);

/* One row a platform or device. `with_use` adds what the programs did with it. */
void report_device_table(const struct machine *machine, bool with_use, FILE *out);

/* The tree of platforms and devices, with their properties. */
void report_device_tree(const struct machine *machine, bool with_extensions, FILE *out);

void report_audit_json(const audit *self, json_t *warnings, FILE *out); /* takes over `warnings` */

/* Appends to the report's "platforms" and "devices", which it makes if they are missing. */
void report_machine_json(const struct machine *machine, json_t *report);
