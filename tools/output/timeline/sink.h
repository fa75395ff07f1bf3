/* What a timeline gives to whatever writes it out: processes, their tracks, and slices on those. */
#pragma once

#include "common/model/coverage.h"
#include "model/machine.h"
#include "model/walk.h"
#include "output/timeline/slice.h"

struct timeline_process {
    const struct walk *walk;
    struct machines *machines;
    unsigned number;  /* from 1 */
    uint32_t pid;     /* its own, unless an earlier process had that; then one that none can have */
    const char *name; /* "solver, rank 3 on node7", made safe */
    int64_t offset_ns;
};

enum track_kind { TRACK_THREAD, TRACK_QUEUE, TRACK_MEMORY };

struct track {
    enum track_kind kind;
    unsigned id; /* from 1, over all processes */
    const struct timeline_process *process;
    uint64_t number;                      /* N, as in thread N or queue#N */
    unsigned lane;                        /* from 0: a queue has more where its commands overlap */
    const struct ocltrace_thread *thread; /* of a thread's track */
    const struct machine_device *device;  /* of a queue's track, if the trace describes it */
    const char *name;                     /* made safe; a queue's lanes share it */
    void *data;                           /* the sink's own */
};

/* Only `slice` is required. Each thing is announced before its first use. */
struct timeline_sink {
    void *context;
    bool wants_json;    /* in details */
    bool wants_untimed; /* commands that finished well with no device times come too */
    bool wants_builds;  /* in each process's catalog */
    bool demangles;     /* the names of kernels, for a viewer */
    void (*label)(void *context, const struct label *label);
    void (*process)(void *context, const struct timeline_process *process);
    void (*track)(void *context, struct track *track);
    void (*slice)(void *context, const struct slice *slice);
    void (*memory)(void *context, struct track *track, int64_t time_ns, uint64_t bytes);
};

/* A process's own time on the timeline. */
static inline int64_t timeline_time(const struct timeline_process *process, int64_t ns)
{
    int64_t sum = (int64_t)((uint64_t)ns + (uint64_t)process->offset_ns);
    return MAX(sum, 0);
}
