/* Which memory in place a command can reach. */
#pragma once

#include "record/call.h"
#include "state/commands.h"

/* Before a command is enqueued. */
void uses_begin(const struct call *call, struct command_rider **riders);

/* After one has been added to a command buffer, each run of which then uses the same. */
void uses_record(const struct call *call);
