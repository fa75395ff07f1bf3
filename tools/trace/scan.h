/* Finds a trace's chunks, and gives each to its process. */
#pragma once

#include "trace/source.h"

/* Takes in what is new since the last time. `processes` holds those of all sources, by id. */
void scan_source(struct source *source, GHashTable *processes);
