/* A process: what the reader API shows of it, and where its chunks are. */
#pragma once

#include "common/format/record.h"
#include "trace/chunk.h"
#include "trace/order.h"

struct stream {
    uint64_t number;
    GTree *chunks;  /* of struct chunk, by sequence */
    unsigned index; /* how many of its process's streams were found before it */

    /* When its first chunk begins, in ticks since the origin, once a reading has found that. */
    bool knows_start;
    uint32_t start_sequence;
    int64_t start_order;
};

struct process {
    struct ocltrace_process public; /* first, so that either pointer converts to the other */
    uint64_t id;
    struct source *source;
    struct chunk state_chunk; /* its offset is 0 until it is found */
    struct process_state state;
    uint64_t started; /* from its note */
    bool is_listed;
    unsigned hidden; /* see privacy.h */
    bool has_stuck_writer, has_ended_writer;
    GArray *facts;       /* of struct chunk, in the order found */
    GTree *fact_places;  /* where in that each one is, by stream and sequence */
    GTree *streams;      /* of struct stream, by number */
    GTree *blob_parts;   /* see blob.h */
    GPtrArray *totals;   /* of struct chunk */
    GBytes *live_totals; /* a copy, while its writer may replace them */
};

static inline struct process *process_of(const struct ocltrace_process *public)
{
    return (struct process *)public;
}

/* Returns false while the process has no state. */
bool process_read_state(struct process *process);

/* Whether calls that its writer had may be missing from the file. */
static inline bool process_may_lack_calls(const struct process *process)
{
    return process->source->header.ring_next || process->state.dropped_chunks;
}

/* Brings `public` up to date. Returns false while the process has no state. */
bool process_update(struct process *process);

/* The newest totals that the trace stores for the process, or NULL. Version 1 has none. */
GBytes *process_read_totals(const struct process *process);

/* As ocltrace_is_running(), but also true in a container or on another host while its writer is at
 * work. Such a process's raw clock may not be ours. */
bool process_is_alive(const struct ocltrace_process *public);

/* Whether it is on this machine, and a signal or a debugger holds it. */
bool process_is_stopped(const struct ocltrace_process *public);

/* Sorts the processes from `first` on, and links each image to the one that replaced it. */
void process_arrange(GPtrArray *processes, guint first);

static inline int64_t process_span_ns(const struct process *process, int64_t ticks)
{
    return record_span_ns(ticks, process->state.tick_ns);
}

static inline int64_t process_time_ns(const struct process *process, uint64_t ticks)
{
    return process_span_ns(process, (int64_t)(ticks - process->state.origin_ticks));
}
