/* The iterations of one loop, added up as its commands pass through the history. An iteration lasts
 * from the start of one anchor to that of the next, on the device if they were timed. */
#pragma once

#include "common/model/coverage.h"
#include "model/loop/critical_path.h"
#include "model/loop/pattern.h"

enum { STREAK_MARKS = 129 };

/* Of one type of command. */
struct streak_sums {
    uint64_t count, blocking, bytes, timed;
    double weight, ns; /* of the timed ones */
    uint32_t queue;    /* 0 if there were several */

    /* The iterations that have one: how many, the latest of them from 1, and a hash of them all. */
    uint64_t iterations, latest;
    uint32_t which;
};

struct streak {
    struct pattern pattern;
    uint64_t first, last; /* the ordinals of the anchors that begin and end the measured part */
    struct span span, example;
    int64_t enqueued_ns; /* when the host enqueued the first anchor */
    int64_t built_ns;    /* of the span */
    uint64_t warm_up, measured, threads;
    bool is_drained; /* the span reaches to the end of one more iteration than was measured */
    GPtrArray *sums; /* by a type's number; NULL for one that it lacks */

    /* Where the host ran ahead of what is known of the device, it cannot mark the iterations. */
    bool has_marks;
    int64_t marks[STREAK_MARKS]; /* the start of every `stride`th iteration */
    uint64_t stride;

    struct critical_path *path; /* or NULL */
    uint64_t measured_at_path;
    GByteArray *has_thread;
};

/* It begins where the pattern does, or after the iterations there that were slow. */
struct streak *streak_new(const struct history *history, struct pattern pattern);
void streak_free(struct streak *streak); /* takes NULL */

/* Adds the iterations from where it has got to, up to the first anchor at or after `until`. */
void streak_extend(struct streak *streak, const struct history *history, size_t until);

static inline int64_t streak_time(const struct streak *streak)
{
    return (int64_t)span_length(streak->span) - streak->built_ns;
}

/* After the last of those. */
void streak_close(struct streak *streak, const struct history *history);

/* For a command that finishes after the history has dropped it. */
void streak_add_late(struct streak *streak, const struct command_type *type,
                     const struct work *work);
