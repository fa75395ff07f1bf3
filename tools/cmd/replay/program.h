#ifndef CMD_REPLAY_PROGRAM_H
#define CMD_REPLAY_PROGRAM_H

#include "cmd/replay/context.h"

/* Builds the capture's program, with the trial's changes, and makes the bench's kernel. */
void program_build_kernel(struct replay_context *replay);

#endif
