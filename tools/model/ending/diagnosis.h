/* All that is found out about the end of a process's run. */
#pragma once

#include "model/ending/backlog.h"
#include "model/ending/nulls.h"

enum ending_kind {
    ENDING_PLAIN, /* it exited, is at work, or was interrupted with no sign of trouble */
    ENDING_STUCK,
    ENDING_CRASHED,
};

enum ending_callback_state { CALLBACK_NONE, CALLBACK_AWAITED, CALLBACK_RUNNING, CALLBACK_RETURNED };

struct ending_callback {
    enum ending_callback_state state;
    const char *of;       /* the command or the event, or NULL */
    const char *function; /* that a running one is in, or NULL */
    uint64_t running_ns;
    uint64_t unflushed_queue; /* N, if nothing has sent an awaited one's command to the device */
};

/* A thread that was still behind a user event when its process ended, and had been for long. */
struct ending_stranded {
    unsigned thread;
    const char *function; /* NULL if there is none */
    int64_t since_ns;
    uint64_t waited_ns;
    struct ending_chain chain;
};

/* Its text is interned. */
struct ending {
    const struct ocltrace_process *process;
    enum ending_kind kind;
    bool is_live;
    bool is_forked; /* from a process that had used OpenCL, with no exec */

    /* The thread that has been in a call for longest, or that polls. */
    const char *function; /* NULL if there is none */
    bool is_waiting, is_polling;
    int64_t since_ns;
    uint64_t waited_ns;
    unsigned straggler; /* its number, if it is stuck and other threads are not */

    struct ending_chain chain;
    struct ending_suspects suspects;
    uint64_t running_ns;      /* since anything that concerns it was seen to happen */
    uint64_t longest_ns;      /* of a lone suspect's earlier runs, or 0 */
    uint64_t unflushed_queue; /* N, if it polls for commands that nothing has sent to the device */
    struct ending_callback callback;

    struct ending_stranded stranded; /* only where the ending is plain */

    /* The first suspect that the driver may still have been compiling, or NULL. */
    const char *uncompiled;
    /* The first suspect of a hang that may only be slow, as no like launch was timed; or NULL. */
    const char *untried;
    bool may_yet_finish; /* so, and it is too early to give up on a process that is live */

    /* What the program had let go of before a signal. Each may be NULL. */
    const char *released;           /* an object that `function` was given */
    const char *freed, *freed_user; /* an allocation, and an unfinished command that uses it */

    /* The first suspect of a crash that was given NULL for a pointer, or NULL. */
    const char *null_user;
    struct null_argument null;

    /* A kernel crashed on a device with memory of its own, which the driver told by this error. */
    int32_t device_error;
    const char *device_error_function; /* NULL if only an event told */
};
