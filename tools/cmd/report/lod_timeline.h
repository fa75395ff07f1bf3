/* The page's timeline: it takes a trace's slices, and chooses their rows and which must stay exact.
 * Those are the first failures, the longest of each name, and a few stretches of the run. */
#pragma once

#include "cmd/report/portraits.h"
#include "model/profile.h"
#include "output/timeline/timeline.h"

enum { LOD_TIMELINE_CONSUMERS = 3 };

struct lod_timeline {
    struct pieces pieces;
    size_t hidden_processes;
    struct span window;        /* that was asked for */
    struct span extent, work;  /* of all slices, and of the timed commands */
    GArray *stretches;         /* of struct span: commands that stay exact, with their enqueues */
    uint64_t zero_realtime_ns; /* see time_range_zero() */

    /* While it is being filled in. */
    struct pool *pool;
    struct timeline *timeline;
    struct portraits portraits;
    GPtrArray *names; /* of struct piece_name, by label id */
    size_t name_count, kept_commands;
    size_t kept_failures[2];                  /* commands, and calls */
    uint64_t enqueue_count, next_stretch;     /* the second is a value of the first */
    unsigned stretch_calls, stretch_enqueues; /* that it still has room for */
    GHashTable *thread_rows;                  /* of the process that is being read, by number */
    struct lod_timeline_process {
        bool is_hidden;
        struct piece_row *own_time;
        unsigned row_counts[TRACK_MEMORY + 1];
        struct piece_row *others[TRACK_MEMORY + 1]; /* for the tracks beyond the most */
        guint first_stretch;
        GArray
            *stretch_calls; /* of struct span on the process's clock, for each of its stretches */
    } current;
};

struct lod_timeline *lod_timeline_new(const struct ocltrace *trace, struct span window);
void lod_timeline_consumers(struct lod_timeline *lod, struct consumer consumers[]); /* in order */
void lod_timeline_finish(struct lod_timeline *lod);
void lod_timeline_free(struct lod_timeline *lod);

/* A process's own time on the timeline. */
int64_t lod_timeline_time(const struct lod_timeline *lod, const struct ocltrace_process *process,
                          int64_t ns);

/* What the timeline calls a kernel or a function: safe, of bounded length, and interned. */
const char *lod_timeline_name(const char *name);

enum shade lod_timeline_kernel_shade(const struct profile *profile, const char *name);

/* Appends the data of assets/data.js, which holds no '<'. */
void lod_timeline_append_json(GString *out, const struct lod_timeline *lod,
                              const struct profile *profile, bool with_sources);
