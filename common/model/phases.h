/* What a process's wall time is split into. Every instant counts once: for the first of these that
 * was going on, in any thread or on any device. */
#pragma once

#include "common/model/coverage.h"
#include "ocltrace.h"

enum phase {
    PHASE_KERNELS,
    PHASE_TRANSFERS,
    PHASE_TRACER,      /* in the library's own code */
    PHASE_BUILDS,      /* with what drivers put off until a query or a first launch */
    PHASE_STARTUP,     /* finding devices, and making contexts and queues */
    PHASE_ENQUEUES,    /* in calls that enqueue or flush, with no device at work */
    PHASE_WAITS,       /* in calls that wait, with no device known to be at work */
    PHASE_OTHER_CALLS, /* in calls that make or release memory, events and the like */
    PHASE_HOST,        /* the rest: the program's own code, and its quick calls */
    PHASE_COUNT
};

/* PHASE_HOST stands for the quick and frequent calls, which are only counted. */
enum phase phases_of(const struct ocltrace_function *function);

/* What a process has enqueued since it last waited. Starts as zeros. */
struct phases_backlog {
    uint64_t launches;
    uint64_t bytes; /* of the transfers since the last launch */
};

/* These two fill a coverage, whose result the third turns into all phases but PHASE_HOST. */
void phases_add(struct coverage *coverage, enum phase phase, struct span span);
void phases_add_call(struct coverage *coverage, struct phases_backlog *backlog,
                     const struct ocltrace_call *call);
void phases_read(const struct coverage_result *covered, bool has_untimed_kernel,
                 uint64_t phase_ns[PHASE_COUNT]);
