/* What a run is given. */
#pragma once

#include "cmd/replay/capture.h"
#include "values/compare.h"

/* What differs from the recorded program. Each may be NULL. */
struct changes {
    const char *source; /* a file, or a directory as extract writes it */
    const char *options, *added_options;
};

/* What one run is asked to do. */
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
