/* The program's events: what each one's end says about the commands in flight. */
#pragma once

#include "state/queues.h"

struct event {
    struct object object;
    struct queue *queue;     /* NULL for a user event */
    uint64_t mark;           /* the queue's commands up to this one end before it does */
    struct pending *pending; /* its own command, while that is in flight; under the queue's lock */
    atomic_bool is_unset;    /* a user event */
    cl_command_type stands_for; /* not 0 for that of a barrier of ours, behind such a command */
};

/* An entry that cannot be found until it is added, or NULL. */
struct event *events_new(struct queue *queue, uint64_t mark);

/* The entry of the event that a successful enqueue gave the program, with a use, or NULL. */
struct event *events_add(const cl_event *given, struct queue *queue, uint64_t mark);

/* NULL for a user event, or an invalid one. */
struct queue *events_queue(struct loader *loader, cl_event handle);

/* User events are followed only on request. One counts as unset only while it can matter: while
 * the program holds it, or a command waits for it. */
void events_follow_user_events(void);
bool events_any_unset(void);
