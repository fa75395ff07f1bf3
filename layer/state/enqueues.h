/* Labels each enqueued command, and puts it in flight. Meanwhile, hooks nearer to the driver find
 * it as `call->command`, and one of them may make itself its client. */
#pragma once

#include "state/commands.h"

/* Commands are followed only if a feature asks, from its hook's `begin`. */
void enqueues_follow(void);

/* Lets the call proceed. Returns its event, the program's or one that we have asked for, with a
 * reference that is the caller's. NULL means that there is none. */
cl_event enqueues_borrow_event(struct call *call);
