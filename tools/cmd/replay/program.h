#ifndef CMD_REPLAY_PROGRAM_H
#define CMD_REPLAY_PROGRAM_H

#include "cmd/replay/context.h"

/* Builds the capture's program, with the run's changes, and creates its kernel. */
void program_build_kernel(struct replay_context *replay);

#endif
