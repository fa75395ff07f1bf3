/* How far a device on the host's own processor has got. Its kernels can kill the process, and by
 * then it is too late to ask, so the driver is made to tell of each command's end as it happens.
 * That news goes in one of the lanes of the process's state, and nowhere else. */
#pragma once

#include "state/commands.h"

/* Commands that come faster than it is cheap to follow are passed over. `queue` may be NULL. */
bool progress_is_wanted(const struct queue *queue, const struct thread *thread);

/* For an enqueue whose command has just got its event and its id. */
void progress_follow(struct call *call);

/* In a forked child. */
void progress_forget(void);
