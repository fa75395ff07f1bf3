/* A process's newest commands, in the order in which they were enqueued. */
#pragma once

#include "model/work.h"

enum { HISTORY_MOST = 1 << 15, HISTORY_WAITS = 4 };

#define HISTORY_UNKNOWN INT64_MIN

/* Commands that a loop takes for the same: sizes, arguments, queues and code may all differ. */
struct command_type {
    const char *name;
    enum work_kind kind;
    enum work_direction direction;
    uint32_t number;             /* from 1 */
    uint32_t shape;              /* the latest one's MARK_SHAPE */
    bool varies;                 /* in that */
    double weight, ns, doubt_ns; /* sums over all that were timed */
};

/* Ways to tell commands apart. All but the first give hashes. */
enum command_mark {
    MARK_TYPE,  /* its number */
    MARK_SHAPE, /* with the code and the sizes */
    MARK_PAIR,  /* with the type of its thread's last command; 0 if that is the same */
    MARK_COUNT
};

struct past_command {
    int64_t call_ns;
    int64_t built_ns; /* how long the process had spent in builds by then */
    /* One that is not timed starts when it was enqueued and its queue is known to have been free,
     * and ends with the wait that followed it, or at HISTORY_UNKNOWN. */
    int64_t start_ns, end_ns;
    uint64_t bytes;
    union {
        uint32_t type, marks[MARK_COUNT];
    };
    uint32_t thread, queue;
    uint32_t weight;               /* how many it stands for if it is timed; otherwise 0 */
    uint16_t waits[HISTORY_WAITS]; /* how far back the newest of its wait list lie, or 0 */
    bool is_pending, is_blocking;
};

struct history {
    struct past_command *commands;
    size_t count;
    uint64_t first;   /* the ordinal of commands[0] */
    GPtrArray *types; /* of struct command_type, by number; the first is NULL */
};

struct history *history_new(void);
void history_free(struct history *history);

/* There must be fewer than HISTORY_MOST. Unless there are none, it must follow the last. */
void history_add(struct history *history, const struct ocltrace_call *call,
                 const struct work *work);

/* Returns false if the command has been dropped. */
bool history_finish(struct history *history, const struct work *work);

/* Takes every call, for the waits and the builds. */
void history_add_call(struct history *history, const struct ocltrace_event *event);

/* Sets the starts of the commands that are not timed. */
void history_place(struct history *history);

void history_drop(struct history *history, size_t count); /* the oldest */

struct command_type *history_type(struct history *history, const struct work *work);

static inline uint32_t history_mix(uint32_t hash, uint32_t number)
{
    hash = (hash ^ number) * 0x9e3779b1;
    return hash ^ hash >> 15;
}

/* From one's start to a later one's, without the builds, which would make any set-up look long. */
static inline int64_t history_time_between(const struct past_command *first,
                                           const struct past_command *last)
{
    return last->start_ns - first->start_ns - (last->built_ns - first->built_ns);
}

/* How long one takes on average, or 0. */
static inline double command_type_ns(const struct command_type *type)
{
    return type->weight > 0 ? type->ns / type->weight : 0;
}

static inline uint32_t history_weight(const struct work *work)
{
    return work->outcome == WORK_TIMED ? (uint32_t)CLAMP(work->period, 1, UINT32_MAX) : 0;
}
