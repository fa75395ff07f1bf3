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
    _Atomic int killed_by; /* the signal that ended its first thread */
    uint64_t sleeps;       /* of the thread that was sampled last */
};

void monitor_init(struct monitor *monitor, const struct spool_setup *setup);

/* From any thread, as the process's first thread ends. */
void monitor_note_end(struct monitor *monitor);

/* Whether none of its threads will run again, though they may not be gone yet. */
bool monitor_is_killed(const struct monitor *monitor);

/* Once a pass. Returns what the process's state is to hold: all that is known with `is_asked`, and
 * otherwise something that changes rarely, and never while the process makes no calls. */
struct process_vitals monitor_look(struct monitor *monitor, const struct intake *intake,
                                   const struct process_state *state, bool is_asked, bool is_gone);
