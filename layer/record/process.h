/* This process's place in the trace: its identity, its clock, and the count of what it lost. */
#pragma once

#include "record/chunk.h"

#include <stdbool.h>

/* Starts the process's writer. After a failure, which it reports, nothing is recorded. */
bool process_begin(void);

/* In a forked child: leaves the parent's place. */
void process_forget(void);

bool process_is_recording(void);

/* Always valid; it reaches the file only after process_begin() has succeeded. */
struct process_state *process_state(void);

void process_count(uint64_t *counter);
