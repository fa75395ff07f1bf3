/* What a process cannot record of itself: how long it lived and what killed it. From outside, its
 * use of the processor costs it nothing to measure. */
#pragma once

#include "os/vitals.h"
#include "writer/intake.h"

struct monitor {
    struct vitals vitals;
    struct process_vitals seen, published;
    uint64_t sampled_ns;
    bool was_alive;
    _Atomic int killed_by;    /* the signal that ended its first thread */
    _Atomic int exit_status;  /* or -1 */
    _Atomic bool is_replaced; /* by exec, so that what becomes of the pid is another's matter */
    uint64_t sleeps;          /* of the thread that was sampled last */
};

void monitor_init(struct monitor *monitor, const struct spool_setup *setup);

/* From any thread, once the process's first thread has let go of its memory. */
void monitor_note_end(struct monitor *monitor);

/* Where it may be dying. */
void monitor_look_for_death(struct monitor *monitor);

/* Whether none of its threads will run again, though they may not be gone yet. */
bool monitor_is_over(const struct monitor *monitor);

/* For the last state of a process that did not run exit(). */
void monitor_tell_departure(const struct monitor *monitor, struct process_state *state);

/* Once a pass. Returns what the process's state is to hold: all that is known with `is_asked`, and
 * otherwise something that changes rarely, and never while the process makes no calls. */
struct process_vitals monitor_look(struct monitor *monitor, const struct intake *intake,
                                   const struct process_state *state, bool is_asked, bool is_gone);
