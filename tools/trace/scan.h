/* Finds a trace's chunks, and gives each to its process. */
#ifndef OCLTRACE_TRACE_SCAN_H
#define OCLTRACE_TRACE_SCAN_H

#include "trace/source.h"

/* Takes in what is new since the last time. `processes` holds those of all sources, by id. */
void scan_source(struct source *source, GHashTable *processes);

#endif
