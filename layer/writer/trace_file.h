/* The trace file and its header, which the writers of all processes share. */
#pragma once

#include "writer/spool.h"

struct trace_file {
    struct spool_setup setup;
    int directory, fd;
    struct file_header header; /* as it was when last locked */
    uint64_t epoch;            /* goes up whenever all that was written before is gone */
    uint64_t emptied_ns;       /* when it was found truncated, or 0 */
    uint64_t locked_out_ns;    /* since when another has had the lock, or 0 */
    bool is_hurried;           /* the program is waiting to exit */
    bool is_final;             /* the program is over, so whoever removes the file wants no other */
    bool is_nameless;          /* from the start, as one that is reached through a descriptor */
    enum process_loss failure; /* why the last step failed */
    int error;
};

/* Creates or joins the file. Returns why there can never be a trace, or NULL. */
const char *trace_file_open(struct trace_file *file);

/* Takes the lock and reads the header. A file that was truncated or removed is begun again. */
bool trace_file_lock(struct trace_file *file);
void trace_file_unlock(struct trace_file *file);

/* Under the lock. */
bool trace_file_write_header(struct trace_file *file);

/* Whether the file is still the one of this epoch, or has become that of a new one. */
bool trace_file_check(struct trace_file *file);

/* A quick check, for just before a write to a chunk. */
bool trace_file_is_current(struct trace_file *file);

bool trace_file_count_unrecorded(struct trace_file *file, int change);

/* Notes why a step failed, and returns false. A system error is taken from errno. */
bool trace_file_fail(struct trace_file *file, enum process_loss cause);
const char *trace_file_explain(const struct trace_file *file);
