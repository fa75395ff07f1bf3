/* This process's place in the trace: its identity, its clock, and the count of what it lost. */
#pragma once

#include "record/chunk.h"

#include <stdbool.h>

/* Joins the trace file. After a failure, which it reports, nothing is recorded. */
bool process_begin(void);

/* In a forked child: leaves the parent's place. */
void process_forget(void);

/* Whether new chunks can still be had. */
bool process_is_recording(void);

/* Always valid; it is in the file only after process_begin() has succeeded. */
struct process_state *process_state(void);

/* chunk_open() for this process. The first failure is reported and noted in the trace. */
struct chunk_header *process_open_chunk(struct chunk_header model, size_t needed, size_t wanted);

void process_count(uint64_t *counter);
