/* The memory that a process shares with its writer. The process's threads never touch the trace
 * file, so nothing that happens to it, or to their right to open it, can matter to them.
 *
 *     threads ── take a chunk, fill it, close it ──► opened[]   ──► writer ──► trace file
 *             ◄────────── use it again ───────────── returned[] ◄──
 *
 * The process trusts the writer. The writer may have privileges that the process has since given
 * up, so once it has started it trusts nothing here. */
#pragma once

#include "common/format/format.h"

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define SPOOL_VARIABLE "OCLTRACE_SPOOL" /* gives a new writer the segment's id */

enum {
    SPOOL_UNIT = 1 << 10,            /* chunks are made of these */
    SPOOL_UNITS = 32 << 10,          /* at most, with those that this header takes */
    SPOOL_LARGEST_CHUNK = 256 << 10, /* unless one record needs more */
    SPOOL_REVISION = 2, /* an upgrade may replace the library under a running program */
};

enum spool_trouble {
    SPOOL_NO_TROUBLE,
    SPOOL_LACKS_DETAIL,
    SPOOL_LACKS_TOTALS, /* too, at present */
};

struct spool_setup {
    uint32_t revision;
    uint32_t host_hash, boot_hash;
    uint64_t process;
    uint64_t pid, started; /* as in task_process() */
    uint64_t max_size;     /* 0 for the default */
    bool is_ring, is_privileged, has_data;
    char census[48]; /* the value of OCLTRACE_CENSUS */
    char host[HOST_NAME_MAX + 1];
    char path[PATH_MAX];           /* the writer puts back the one that it chose */
    char spare_path[NAME_MAX + 1]; /* for a process that has no right to that one; may be empty */
};

struct spool {
    struct spool_setup setup;

    /* From the writer. */
    _Atomic uint32_t started;
    _Atomic uint32_t beat;    /* counts its steps, from when it has tried to open the file */
    _Atomic uint32_t flushed; /* the latest of `flushes` that it has served */
    _Atomic uint32_t largest_chunk;
    _Atomic uint64_t blob_allowance; /* bytes of all the process's blobs that can be kept */
    _Atomic uint32_t trouble_level;  /* enum spool_trouble */
    char refusal[128];               /* why there can be no trace at all, if so */
    char trouble[128];               /* why detail first had to be left out */
    _Atomic uint32_t returned_count;
    uint16_t returned[SPOOL_UNITS];

    /* From the process. */
    _Atomic uint32_t bell; /* 1 while a thread waits for the next beat */
    _Atomic uint32_t flushes;
    struct process_state state;
    _Atomic uint32_t opened_count;
    uint16_t opened[SPOOL_UNITS];
};

enum { SPOOL_FIRST_UNIT = (sizeof(struct spool) + SPOOL_UNIT - 1) / SPOOL_UNIT };

static inline struct chunk_header *spool_chunk(struct spool *spool, size_t unit)
{
    return (struct chunk_header *)((char *)spool + unit * SPOOL_UNIT);
}
