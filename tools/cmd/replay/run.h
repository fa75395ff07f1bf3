/* One run of a captured launch: build, launch, compare and time. Each is a process of its own, so
 * that an edit or a work-group size which crashes, hangs or corrupts memory harms nothing else. */
#pragma once

#include "cmd/replay/request.h"

#include <jansson.h>

/* An object with "error" (and perhaps "log" or "crashed"), or else with "matches", "outputs",
 * "runs", "median_ns", "least_ns" and "limits". It has "device" once one was found. */
json_t *replay_run_perform(const struct replay_run *run);
