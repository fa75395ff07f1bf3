/* Replaying all of a run that was recorded with --data, one process after another. */
#pragma once

#include "cmd/replay/request.h"

/* `output` is NULL, or where the replay leaves a trace of its own. Prints the report, and returns
 * the exit status. */
int whole_replay(const struct ocltrace *trace, const struct replay_request *request,
                 const char *output, bool is_json);
