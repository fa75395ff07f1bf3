/* What particular drivers need, where the specification is no guide. */
#pragma once

#include "state/query.h"

struct quirks {
    /* Asking after a command has no effect. On other drivers it may flush the queue, add a marker
     * or block until the command is over. */
    bool answers_freely;
    /* Kernels run on threads of this process, and a callback holds nothing up. */
    bool runs_in_process;
    /* An event costs as much as a short command, so that only a sample can have one. */
    bool has_costly_events;
    /* NVIDIA: a program's binary is PTX text, and the device can write to host memory. */
    bool runs_ptx;
    /* NVIDIA: a profiling queue slows every wait by a third, even without events, but OpenCL 1.0's
     * switch still works there, and neither flushes nor waits. */
    bool can_pause_profiling;
    /* Intel's CPU runtime calls a command complete that a user event has aborted. */
    bool hides_aborts;
    /* rusticl holds an event's lock while it runs the event's callbacks. */
    bool locks_in_callbacks;
    /* Later rusticl waits for the device after each command of a queue that has profiling, and
     * answers 0 for the times of any other. */
    bool profiling_waits;
    /* From Mesa 25, rusticl is known to flush the queues that a flushed command waits for. */
    bool flushes_across_queues;
    /* A command buffer's event is that of a marker behind its commands. */
    bool stamps_after_command_buffers;
    /* PoCL 7 writes through the event of some SVM commands even if it has not made one. */
    bool trusts_svm_events;
    /* Early rusticl gives dummy stamps on any queue, so there is nothing to force or to hide. */
    bool has_no_clock;
};

/* `platform_name` may be NULL. */
struct quirks quirks_of(const char *platform_name, cl_device_type type, struct query device);
