/* One pass over a trace, in bounded memory, for any number of analyses at once. The walk names the
 * objects, joins each enqueue to its device times, and aligns those with the host's clock.
 *
 *     static void count_launch(void *launches, const struct walk *walk, const struct work *work)
 *     {
 *         *(uint64_t *)launches += work->kind == WORK_KERNEL;
 *     }
 *     struct consumer counter = {.context = &launches, .enqueued = count_launch};
 *     walk_trace(trace, &counter, 1, NULL);
 */
#pragma once

#include "common/model/accesses.h"
#include "common/totals/digest.h"
#include "model/graph.h"
#include "trace/data.h"

/* One process, as far as it has been read. */
struct walk {
    const struct ocltrace_process *process;
    struct ocltrace_facts *facts;
    struct ocltrace_events *events;
    struct catalog *catalog; /* catalog_ref() keeps it beyond the walk */
    struct objects *objects;
    struct graph *graph; /* this and the next are NULL unless a consumer wants them */
    struct accesses *accesses;
    bool has_choices; /* for `wants_choices`: several queues, or one that is out of order */
    const struct ocltrace_call *call; /* during `enqueued`, the call that did it */
    uint64_t memory_bytes; /* in buffers, images, SVM and USM that the program holds now */

    /* A walk of the totals has no commands, and its only events are the landmarks. Its `events`
     * tell no more than which call each thread is in. */
    const struct digest *totals;     /* NULL in a walk of the records */
    const struct landmark *landmark; /* the one that the event stands for, or NULL */
    bool follows_totals;             /* of a walk of the records: the totals were walked first */
};

/* What walk_trace() gives a consumer of a process whose records lack something that its totals
 * have. With both, that is two walks. Any other process has only a walk of its records. */
enum consumer_reads { READS_RECORDS, READS_TOTALS, READS_BOTH };

/* Every function may be NULL. What they are given lasts only until they return. */
struct consumer {
    void *context;
    void (*begin)(void *context, const struct walk *walk);

    /* Failed calls, enqueues and calls that objects_wants() are always decoded. Other calls are
     * only tallied (see ocltrace_tally()), unless some consumer wants them. */
    bool (*wants)(const struct ocltrace_function *function);
    void (*event)(void *context, const struct walk *walk, const struct ocltrace_event *event);

    /* Each successful enqueue comes exactly once to each of these, after the event that causes it.
     * `finished` has its outcome, whichever that is; the unfinished come just before `end`. */
    void (*enqueued)(void *context, const struct walk *walk, const struct work *work);
    void (*finished)(void *context, const struct walk *walk, const struct work *work);

    struct objects_observer observer; /* with a context of its own */
    void (*end)(void *context, const struct walk *walk);

    /* For a consumer that tells of things in order. `finished` may wait until the device's clock is
     * better known; this comes at once, with the same outcome and duration, and the raw stamps. */
    void (*ended)(void *context, const struct walk *walk, const struct work *work,
                  const struct ocltrace_event *times);

    /* What `run --data` stored. No other function is told of it. */
    void (*data)(void *context, const struct walk *walk, const struct data *data);

    /* Like `wants`, for a choice that depends on the context. It is asked once for each function.
     * Commands are not followed if every consumer refuses their function, and there is no graph. */
    bool (*chooses)(void *context, const struct ocltrace_function *function);

    bool (*wants_graph)(struct ocltrace_facts *facts);
    bool wants_accesses, wants_choices;
    bool skips_builds;       /* if all do, the catalog is catalog_of_kernels() */
    bool wants_all;          /* every call, decoded */
    bool sees_outside_range; /* see time_range_filter() */
    enum consumer_reads reads;
};

/* Walks each process in turn, except the tool's own. `progress` may be NULL. */
void walk_trace(struct ocltrace *trace, const struct consumer *consumers, size_t count,
                void (*progress)(double done));

/* The same for the records of one process, step by step. `consumers` must outlive the walk.
 * walk_advance() reads up to `most` events and returns false once they run out; after
 * ocltrace_refresh() there may be more. */
struct walk *walk_open(const struct ocltrace_process *process, const struct consumer *consumers,
                       size_t count);
bool walk_advance(struct walk *walk, size_t most);
void walk_close(struct walk *walk);

/* Whether any of the process's calls are missing from what this walk tells. */
bool walk_lacks_calls(const struct walk *walk);

/* For objects_create(). */
struct objects_notes walk_notes_of(const struct ocltrace_facts *facts);
