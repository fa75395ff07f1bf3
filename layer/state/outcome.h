/* How one command ended, as its event tells. */
#pragma once

#include "common/format/format.h"
#include "common/format/stamps.h"
#include "record/loader.h"

struct outcome {
    enum command_end end;
    cl_int status; /* unless it is stamped */
    cl_ulong at[STAMP_COUNT];
    uint64_t seen_ticks;
};

/* The command's status, or the error of asking for it. */
cl_int outcome_status(struct loader *loader, cl_event event);

/* For a command that a wait, a poll or a callback has `reported` to be over. Returns false if the
 * event says that it is not. `seen_ticks` is left alone. */
bool outcome_read(struct loader *loader, cl_event event, cl_int reported, struct outcome *outcome);

/* For a command that is over with this status, and that has no event to ask. */
void outcome_assume(cl_int status, struct outcome *outcome);

/* For a driver that `hides_aborts`. Once the program has given a user event an error, a command
 * that is complete and has no start counts as failed. */
void outcome_expect_aborts(void);
void outcome_reveal_abort(struct outcome *outcome);
