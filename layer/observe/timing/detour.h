/* Times a command of a queue that must stay without profiling, on a twin of the queue that has it.
 * A barrier on each keeps the command in its place. */
#pragma once

#include "state/commands.h"

/* Lets the call proceed on the twin. Returns false, having done nothing, if it cannot go there.
 * Otherwise, if the call has worked, `call->command->event` has its times. */
bool detour_take(struct call *call);

/* Lets any other enqueue on such a queue proceed. */
void detour_pass(struct call *call);
