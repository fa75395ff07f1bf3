/* Splits one process's wall time, so that every instant counts once: for the first of these phases
 * that was going on, in any thread or on any device. */
#pragma once

#include "model/coverage.h"
#include "model/walk.h"

enum phase {
    PHASE_KERNELS,
    PHASE_TRANSFERS,
    PHASE_BUILDS,      /* with what drivers put off until a query or a first launch */
    PHASE_STARTUP,     /* finding devices, and making contexts and queues */
    PHASE_ENQUEUES,    /* in calls that enqueue or flush, with no device at work */
    PHASE_WAITS,       /* in calls that wait, with no device known to be at work */
    PHASE_OTHER_CALLS, /* in calls that make or release memory, events and the like */
    PHASE_HOST,        /* the rest: the program's own code, and its quick calls */
    PHASE_COUNT
};

struct time_split {
    uint64_t wall_ns; /* the sum of the phases */
    uint64_t phase_ns[PHASE_COUNT];
};

struct splitter;

struct splitter *splitter_new(const struct ocltrace_process *process);
bool splitter_wants(const struct ocltrace_function *function);
void splitter_add_event(struct splitter *splitter, const struct ocltrace_event *event);
void splitter_add_work(struct splitter *splitter, const struct work *work);
void splitter_add_compile(struct splitter *splitter, struct span span);

/* Frees the splitter. `recorded` is set to the stretch of the process's life that was split. */
struct time_split splitter_finish(struct splitter *splitter, const struct walk *walk,
                                  struct span *recorded);

/* Gives a phase time that sampling did not see, from those in which it may have passed. */
void time_split_credit(struct time_split *split, enum phase phase, uint64_t ns);

const char *time_split_word(enum phase phase); /* such as "other_calls" */
