/* One enqueued command, from its call to its end. Times are on its process's host clock. */
#pragma once

#include "common/containers/array.h"
#include "ocltrace.h"

/* With more in flight, a reader takes the oldest for unfinished. */
enum { WORK_MOST_PENDING = 1500000 };

/* Every function that puts a command on a queue has a name that starts so. */
#define WORK_FUNCTION_PREFIX "clEnqueue"

enum work_kind {
    WORK_KERNEL,
    WORK_REPLAY, /* a command buffer, which the device times as a whole */
    WORK_TRANSFER,
    WORK_OTHER, /* a marker, a barrier or the like */
};

enum work_direction {
    DIRECTION_NONE,
    DIRECTION_TO_DEVICE,
    DIRECTION_TO_HOST,
    DIRECTION_ON_DEVICE,
    DIRECTION_ON_HOST,
    DIRECTION_FILL,
    DIRECTION_MAP,
    DIRECTION_UNMAP,
    DIRECTION_MIGRATE,
    DIRECTION_COUNT
};

enum work_outcome {
    WORK_PENDING,    /* only while it is being enqueued */
    WORK_TIMED,      /* the only outcome with stamps */
    WORK_UNTIMED,    /* it finished, but the driver gave no stamps, or impossible ones */
    WORK_UNWATCHED,  /* it got no event: timing was off, or sampling passed it over */
    WORK_FAILED,     /* on the device, after a successful enqueue */
    WORK_UNFINISHED, /* never seen to finish */
    WORK_OUTCOME_COUNT
};

enum work_clock {
    TIMED_BY_EVENT,
    TIMED_BY_PADDED_EVENT, /* see padding.h */
    TIMED_INSIDE,          /* by stamps in a copy of the kernel */
};

struct work_size {
    unsigned dimensions;
    uint64_t global[3];
    uint64_t local[3]; /* zeros if the driver chose */
};

/* A reader's catalog has these. Without one, the pointers to them are NULL. */
struct device;
struct kernel;

/* A kernel, and how often one command launches it. */
struct work_launch {
    const struct kernel *kernel; /* NULL for a native kernel, or if its note is lost */
    uint64_t count;
    uint64_t kernel_id;
};

/* What a command buffer launches. It is shared by count. */
struct work_launches {
    size_t references;
    struct array list; /* of struct work_launch */
};

struct work {
    enum work_kind kind;
    enum work_outcome outcome;
    int32_t status;   /* of a failed command */
    uint64_t id;      /* the trace's command id; 0 if unwatched */
    uint64_t ordinal; /* in a walk: how many commands its process had enqueued before */

    const struct ocltrace_function *function;
    unsigned thread;
    int64_t call_start_ns, call_end_ns;
    bool blocking;
    bool has_own_event; /* the program asked for one */
    bool has_queued; /* a timed one's QUEUED was usable; if not, `queued_ns` is its call's start */
    uint64_t stack;  /* the call's `stack` note, or 0 */

    const struct device *device; /* NULL if its note is lost */
    uint64_t queue;              /* N, as in queue#N */

    const struct kernel *kernel;
    struct work_size size;
    struct work_launches *replayed; /* of a replay, or NULL */

    /* The ids of notes, or 0. A root device stands for its sub-devices too. */
    uint64_t kernel_id, device_id, root_id;
    uint64_t timer_resolution; /* of the device */
    enum work_clock timed_by;  /* until it is timed, what an event of its device would be */
    bool follows_pause;        /* nothing was enqueued just before it */

    enum work_direction direction;
    uint64_t bytes;

    uint64_t group, period; /* sampled timing; see docs/format.md */

    /* call_start_ns <= queued_ns <= submit_ns <= start_ns <= end_ns. `duration_ns` is END minus
     * START less `excess_ns`, and differs from end_ns - start_ns only by the clocks' drift. */
    int64_t queued_ns, submit_ns, start_ns, end_ns;
    uint64_t duration_ns;
    uint64_t excess_ns; /* what a padded event is taken to have added */
    uint64_t doubt_ns;  /* how far `duration_ns` may still be off, either way */
};

/* Each kernel that a command launches: one for WORK_KERNEL, and any number for WORK_REPLAY. */
size_t work_launch_count(const struct work *work);
struct work_launch work_launch(const struct work *work, size_t index);

void work_launches_unref(struct work_launches *launches); /* takes NULL */

bool work_is_enqueue(const struct ocltrace_function *function);

const char *work_direction_word(enum work_direction direction); /* such as "host-to-device" */
const char *work_outcome_word(enum work_outcome outcome);       /* such as "timed" */
/* Of a timed command: "event" or "inside". */
static inline const char *work_clock_word(const struct work *work)
{
    return work->timed_by == TIMED_INSIDE ? "inside" : "event";
}
