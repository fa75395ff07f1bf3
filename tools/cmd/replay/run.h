/* One trial of a captured launch: build, run, compare and time. Each is a process of its own, so
 * that an edit or a work-group size which crashes, hangs or scribbles spoils nothing else. */
#ifndef CMD_REPLAY_RUN_H
#define CMD_REPLAY_RUN_H

#include "cmd/replay/capture.h"

#include <jansson.h>

/* What differs from the recorded program. Each may be NULL. */
struct changes {
    const char *source; /* a file, or a directory as extract writes it */
    const char *options, *added_options;
};

struct tolerance {
    double relative, absolute;
    const char *type; /* of all buffers' elements, or NULL to go by their declarations */
};

struct replay_run {
    const struct capture *capture;
    const char *device; /* a selector, or NULL for the one of the capture */
    struct changes changes;
    struct tolerance tolerance;
    size_t local[3];    /* zeros leave it to the driver */
    unsigned runs;      /* 0: as many as fit in a moment */
    unsigned timeout_s; /* 0: none */
    bool times_only_if_right;
};

/* An object with "error" (and perhaps "log" or "crashed"), or else with "matches", "outputs",
 * "runs", "median_ns", "least_ns" and "limits". It has "device" once one was found. */
json_t *replay_run_perform(const struct replay_run *run);

static inline bool replay_run_has_changes(const struct changes *changes)
{
    return changes->source || changes->options || changes->added_options;
}

#endif
