/* The reads that copy a launch's memory into the trace. They are enqueued before and after it as
 * one chain, and nobody waits for them, so no user event, callback or lock of the program's can
 * make them deadlock. */
#pragma once

#include "alter/capture/notes.h"

struct reads;

/* Enqueues the reads of the memory as it is before the launch, behind the launch's own wait list.
 * Takes over the plan, in which any failure shows. NULL means no memory. */
struct reads *capture_reads_begin(const struct call *launch, struct plan plan, uint32_t id);

const struct plan *capture_reads_plan(const struct reads *reads);

/* The end of the chain so far, or NULL. */
cl_event capture_reads_last(const struct reads *reads);

/* Enqueues the other reads, and has the outcome noted once all are over. `launched` is NULL if the
 * launch failed; otherwise its reference is taken over. */
void capture_reads_end(struct reads *reads, struct thread *thread, cl_event launched,
                       struct capture_name name);

bool capture_reads_any(void);

/* For an event of a launch whose reads are not over: their last event, retained. Otherwise NULL. */
cl_event capture_reads_following(cl_event launched);

void capture_reads_report_unfinished(void);
void capture_reads_forget(void);
