#pragma once

#include "cmd/replay/context.h"

/* Compares all memory with what the recorded launch left. Adds "matches", "has_effect" and
 * "outputs" to the run's result, and returns the first. */
bool compare_outputs(struct replay_context *replay);
