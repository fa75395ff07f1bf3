#ifndef OCLTRACE_TRACE_TRACE_H
#define OCLTRACE_TRACE_TRACE_H

#include "trace/source.h"

struct ocltrace {
    struct file_pool pool;
    struct pack_cache *pack_cache;
    GHashTable *files; /* a set of struct file, by device and inode */
    GPtrArray *packs;
    GPtrArray *sources;
    GPtrArray *directories;
    GHashTable *known_paths; /* of the directories' files that have been opened */
    GTree *processes_by_id;  /* those too whose state has not been found */
    GPtrArray *processes;    /* of struct process */
    GPtrArray *warnings;
    uint64_t generation; /* counts refreshes */
    size_t note_bytes;   /* held by process notes and open facts */
};

__attribute__((format(printf, 2, 3))) void trace_warn(struct ocltrace *trace, const char *format,
                                                      ...);

#endif
