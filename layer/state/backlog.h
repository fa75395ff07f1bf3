/* The events that we hold for one queue until their commands are over. We never wait for one, and
 * never hold the lock while we ask the driver about one. */
#ifndef STATE_BACKLOG_H
#define STATE_BACKLOG_H

#include "record/loader.h"
#include "record/thread.h"
#include "state/sampling.h"

#include <pthread.h>

struct backlog {
    struct backlog *next; /* all that there are */
    struct loader *_Atomic loader;
    atomic_bool in_order;
    atomic_bool has_callbacks;      /* OpenCL 1.0 has none */
    atomic_bool locks_in_callbacks; /* asking about an event in its callback would deadlock */
    atomic_bool waits_on_others;    /* one of its commands had a wait list */
    atomic_bool has_barriers;       /* ...or was a marker, a barrier or the like */
    _Atomic size_t count;

    pthread_mutex_t lock;
    struct pending *oldest, *newest, *spare;
    size_t sweep_at; /* the count at which an enqueue looks for finished commands */
};

/* What the program has just learnt. Zero is nothing. */
struct completion {
    cl_event event;        /* is over... */
    cl_int status;         /* ...with this status */
    uint64_t last_command; /* these and all earlier ones in the queue were over... */
    uint64_t ticks;        /* ...at this time, as was the event */
    bool last_chance;      /* the event must go now, with its times or without */
};

struct backlog_entry {
    cl_event event;
    uint64_t command;
    struct sample_group *group; /* may be NULL */
    bool findable;              /* a completion may name the event */
    bool has_wait_list;
};

/* Once, under LOCK_OBJECTS. A backlog is never freed. */
void backlog_init(struct backlog *backlog);

/* Takes over one reference to the event. */
void backlog_add(struct backlog *backlog, struct thread *thread, struct backlog_entry entry);

/* Records and releases the commands that are over, and any in other queues that they may have
 * waited for. */
void backlog_sweep(struct backlog *backlog, struct thread *thread, struct completion seen);

void backlog_sweep_all(struct thread *thread);

/* Has the driver tell us when the rest are over, for when the program may make no further call. */
void backlog_watch(struct backlog *backlog);
void backlog_watch_all(void);

/* The backlog that holds a findable event, or NULL. The event may be gone: no driver is asked. */
struct backlog *backlog_holding(cl_event event);

bool backlog_any(void);

/* In a forked child: the events belong to the parent. */
void backlog_forget_all(void);

#endif
