/* The usage of every process of a trace, from one walk, and its sum on the machines' devices. */
#pragma once

#include "cmd/audit/usage_scan.h"

struct survey {
    struct machines *machines; /* not its own */
    GPtrArray *usages;         /* of every process, in the order walked */
    GHashTable *lists[2];      /* by machine: its programs, and its inventories */
    struct usage_scan scan;
};

struct survey *survey_new(struct machines *machines);
void survey_free(struct survey *survey);

struct consumer survey_consumer(struct survey *survey);

/* Walks the tool's own processes, such as the inventory, which walk_trace() leaves out. */
void survey_own_processes(struct survey *survey, const struct ocltrace *trace);

/* Of struct usage. */
GPtrArray *survey_programs(const struct survey *survey, const struct machine *machine);
GPtrArray *survey_inventories(const struct survey *survey, const struct machine *machine);
