/* A timeline of bounded size. Slices stay as they are while there is room. Beyond that, time is cut
 * into cells of one `grain_ns`, and a row's short slices that start in one cell become one piece.
 * The grain doubles whenever room runs out again. Long slices stay exact throughout. */
#pragma once

#include "model/profile.h"
#include "output/timeline/timeline.h"

enum { LOD_TIMELINE_MOST_PIECES = 100000 };

/* The page's --shade-N colours. The most expensive kernels have one each. */
enum shade {
    SHADE_OTHER_KERNEL = 7,
    SHADE_TRANSFER,
    SHADE_COMMAND,
    SHADE_CALL,
    SHADE_WAIT,
    SHADE_BUILD,
    SHADE_FAILED,
    SHADE_TRACER,
};

/* In a memory row, `longest` is the most bytes held and `total` the bytes held at the end. */
struct piece {
    int64_t start_ns, end_ns;
    uint64_t count, failed, total, longest;
    const char *name; /* interned; this and the shade are the longest slice's */
    enum shade shade;

    /* Only while it is one slice: */
    char *details;
    int64_t enqueued_ns;
    const struct lod_timeline_row *enqueuer; /* NULL for a call */
};

struct lod_timeline_row {
    enum track_kind kind;
    unsigned process;
    uint64_t rank;                   /* among its process's rows of that kind */
    unsigned index;                  /* among all, once the timeline is finished */
    const char *process_name, *name; /* interned */
    GArray *pieces;
};

struct lod_timeline {
    GPtrArray *rows;
    uint64_t grain_ns; /* 0 while nothing is merged */
    size_t piece_count, hidden_processes;
    int64_t end_ns;
    struct span work; /* from the first timed command to the last */
    GPtrArray *names; /* by label id */
    GString *text;

    /* About the process that is being read. */
    GHashTable *thread_rows; /* by number */
    struct lod_timeline_process {
        bool is_hidden;
        struct lod_timeline_row *own_time;
        unsigned row_counts[TRACK_MEMORY + 1];
        struct lod_timeline_row *others[TRACK_MEMORY + 1]; /* for the tracks beyond the most */
    } current;
};

struct lod_timeline *lod_timeline_new(void);
struct timeline_sink lod_timeline_sink(struct lod_timeline *lod);
void lod_timeline_finish(
    struct lod_timeline *lod); /* drops empty rows, and puts the rest in order */
void lod_timeline_free(struct lod_timeline *lod);

/* The data of assets/view.js, which holds no '<'. */
void lod_timeline_append_json(GString *out, const struct lod_timeline *lod,
                              const struct profile *profile);
enum shade lod_timeline_kernel_shade(const struct profile *profile, const char *name);
