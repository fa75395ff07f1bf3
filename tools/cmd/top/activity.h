/* What a trace's processes have been doing lately. All of them share one time line. */
#pragma once

#include "cmd/top/row.h"
#include "model/ending/ending.h"
#include "model/follow.h"
#include "model/machine.h"

struct activity_device {
    const char *id, *label, *name, *host; /* as in model/machine.h */
    uint64_t in_flight;                   /* enqueued, and not yet seen to finish */
    struct recent_spans spans;
    struct recent unsampled_ns; /* an estimate for what sampling passed over */
    struct recent doubt_ns;     /* what padded events may be off by */
    GHashTable *kernels;        /* their rows, by interned name */
};

/* A call that has not returned. */
struct activity_call {
    const char *function;
    uint64_t pid;
    unsigned thread;
    bool has_ended;      /* its process has */
    uint64_t waiting_ns; /* if it has not */
};

struct activity {
    struct follower follower;
    GPtrArray *devices, *kernels;
    struct activity_row transfers[DIRECTION_COUNT];

    /* As of the last update. */
    struct span window;
    bool is_behind;                       /* there is more to read */
    size_t running, stopped;              /* the second are among the first */
    const struct ocltrace_process *first; /* or NULL */
    uint64_t calls, failed_calls, memory_bytes;
    struct holdings held;    /* by the processes that have not exited */
    bool knows_held;         /* false if one lacks calls that no totals make up for */
    const char *last_failed; /* a function, or NULL */
    int32_t last_status;
    bool lacks_failed;    /* some failed calls were dropped, so that may not be the last */
    struct ending ending; /* of the sickest process */
    GArray *stuck;        /* of struct activity_call, longest first */

    struct machines *machines;
    GHashTable *devices_by_identity;
    struct ending ended; /* the same, of those that are no longer followed */
    struct span extent;  /* of all the work */
    uint64_t origin_ns;  /* of the first process, on the raw clock */
    uint64_t boot_realtime_ns;
    uint64_t ended_calls; /* of the processes that are no longer followed */
};

struct activity *activity_new(struct ocltrace *trace);
void activity_free(struct activity *activity);

/* Reads what is new, for about `most_us` microseconds at most. */
void activity_update(struct activity *activity, int64_t most_us);

/* How much of `window` the device worked for. */
struct activity_busy {
    uint64_t busy_ns, window_ns; /* no window: no command has been timed */
    bool is_estimate;
};

struct activity_busy activity_busy(const struct activity *activity,
                                   const struct activity_device *device);
