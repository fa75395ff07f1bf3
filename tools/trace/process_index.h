/* Files each chunk under its process. `processes` holds every struct process, by id. */
#pragma once

#include "trace/process.h"

GHashTable *process_index_new(void);

/* Returns false for a chunk that is not ready, and should be offered again. */
bool process_index_add(GHashTable *processes, struct source *source, uint64_t offset,
                       const struct chunk_header *header);
void process_index_drop(GHashTable *processes, const struct chunk *chunk);
