/* What held a run back, judged from its profile. */
#pragma once

#include "model/profile.h"

enum bound_kind {
    BOUND_NONE, /* no call was recorded */
    BOUND_DEVICE,
    BOUND_TRANSFERS,
    BOUND_LAUNCH_RATE,
    BOUND_BUILDS,
    BOUND_STARTUP,
    BOUND_DRIVER, /* calls that neither device times nor their number explain */
    BOUND_HOST,
    BOUND_COUNT
};

struct bound {
    enum bound_kind kind, runner_up;
    uint64_t ns[BOUND_COUNT]; /* the wall time, divided among the causes */
    uint64_t commands;
    bool from_waits; /* the device's times are missing, so the host's waits stand in for them */
};

struct bound bound_of(const struct profile *profile);
struct bound bound_of_loop(const struct loop *loop); /* over its measured iterations */
/* `side` is the `before` or `after` of the profile's loop. */
struct bound bound_beside_loop(const struct profile *profile, const struct time_split *side);
const char *bound_word(enum bound_kind kind);  /* such as "launch-rate" */
const char *bound_title(enum bound_kind kind); /* what follows "bound by" */

/* What timing the commands cost, if that is enough to distort the run; otherwise zeros. */
struct distortion {
    uint64_t events, inside; /* the commands that were timed each way, for the trace alone */
    uint64_t most_ns;        /* 0 if some of the events are of a driver whose cost is not known */
};

struct distortion bound_distortion(const struct profile *profile);
