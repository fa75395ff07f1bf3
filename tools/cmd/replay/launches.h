/* Replaying captured launches, each alone. */
#pragma once

#include "cmd/replay/request.h"
#include "common/settings/rules.h"

struct launches_request {
    struct replay_run model; /* without a capture */
    value_captures chosen;   /* none stands for all */
    const GArray *origins;   /* of launches that were taken out of a whole run; or NULL */
    bool tunes, is_json;
};

/* How many of the trace's captures the rules choose. */
size_t launches_count(const struct ocltrace *trace, const value_captures *chosen);

/* Prints the report, and returns the exit status. */
int launches_replay(const struct ocltrace *trace, const struct launches_request *request);
