#pragma once

#include "cmd/replay/context.h"

/* Builds the capture's program, with the run's changes, and creates its kernel. */
void program_build_kernel(struct replay_context *replay);
