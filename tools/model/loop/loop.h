/* A process's main loop: the pattern of commands that it repeats for most of its work.
 * docs/main-loop.md has the rules. finder.h finds it. */
#pragma once

#include "model/time_split.h"

/* The launches of one kernel, or the other commands of one function and direction. */
struct loop_part {
    const char *name; /* the kernel's or the function's, interned */
    enum work_kind kind;
    enum work_direction direction;
    uint64_t queue;   /* N, as in queue#N; 0 if it uses several */
    bool is_timed;    /* otherwise its two times are 0 */
    bool is_estimate; /* sampling or padded events leave them in doubt */

    /* In one iteration, on average. */
    double count, blocking;
    uint64_t bytes, ns;
    uint64_t path_ns; /* of `ns`, on the critical path */

    double presence; /* the share of iterations that have it */
    uint32_t which;  /* equal for parts that the same iterations have */
};

/* What bound.h needs to know of the commands in some stretch of time. */
struct command_counts {
    uint64_t all, known;               /* the second have a time, measured or estimated */
    uint64_t launches, known_launches; /* a command buffer is one */
    uint64_t launches_ns;
};

struct loop {
    const struct ocltrace_process *process;
    struct span span;    /* the steady state, from the end of the warm-up */
    struct span example; /* one typical iteration */
    int64_t enqueued_ns; /* when the host began to enqueue the steady state */
    uint64_t iterations; /* with the warm-up, and over all threads */
    uint64_t warm_up;    /* the first iterations, which were slow and count as set-up */
    uint64_t threads;    /* that begin iterations after the first, which may be set-up's */
    uint64_t iteration_ns;
    uint64_t best_ns; /* if the devices were never idle; 0 without their times */
    bool has_queues;  /* more than one */
    bool is_estimate; /* a part is that matters */
    bool is_mixed;    /* its iterations are of several kinds, and no kernel runs in nearly all */
    bool is_sample;   /* calls are missing, so the parts are those of the first few iterations */

    /* `split` and `commands` are of the `measured` iterations: all but the warm-up and the last.
     * ocltrace's own work and builds that do not recur count as `before`, wherever they fell. */
    uint64_t measured;
    struct time_split split, before, after;
    uint64_t lone_builds_ns; /* of `before`, those that fell between iterations */
    struct command_counts commands;
    GPtrArray *parts; /* of struct loop_part, most time first */

    /* The critical path is the parts' `path_ns` and these gaps: until the host has made the next
     * enqueue call, and from then until the command starts. */
    bool has_path;
    uint64_t path_host_ns, path_launch_ns;

    /* Of uint64_t: an iteration's time in each of up to 128 equal pieces of the loop. Empty if only
     * the whole is known. */
    GArray *paces;
};
