#pragma once

#include "trace/source.h"

struct ocltrace {
    struct file_pool pool;
    struct pack_cache pack_cache;
    GHashTable *files; /* a set of struct file, by device and inode */
    GPtrArray *packs;
    GPtrArray *directories;
    GHashTable *known_paths;     /* of the directories' files that have been opened */
    GHashTable *processes_by_id; /* those too whose state has not been found */
    GPtrArray *processes;        /* of struct process */
    struct source_set set;
};
