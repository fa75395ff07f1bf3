/* Whether a process left of its own accord, as against being killed. */
#pragma once

#include "trace/process.h"

static inline bool departure_is_exec(const struct ocltrace_process *process)
{
    return process->successor || process_of(process)->state.departure == DEPARTURE_EXEC;
}

/* The status of one that ended without exit(), or -1. */
static inline int departure_status(const struct ocltrace_process *process)
{
    const struct process_state *state = &process_of(process)->state;
    return state->departure == DEPARTURE_EXIT && !process->successor ? state->exit_status : -1;
}

static inline bool departure_is_willing(const struct ocltrace_process *process)
{
    return process->exited || departure_is_exec(process) || departure_status(process) >= 0;
}
