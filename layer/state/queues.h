/* What we know of each command queue. An entry outlives its queue, because the program may still
 * ask about the queue's events; it is filled anew when the driver reuses the address. */
#ifndef STATE_QUEUES_H
#define STATE_QUEUES_H

#include "record/call.h"
#include "state/backlog.h"
#include "state/devices.h"

enum { QUEUE_MAX_PROPERTIES = 32 };

struct queue {
    struct device *_Atomic device; /* may be NULL */
    atomic_int references;         /* the program's; the driver's count includes its own */
    atomic_bool hides_profiling;   /* it is on, but the program did not ask for it */
    atomic_bool profiling_paused;  /* ...and we have switched it off between samples */
    /* If it is hidden, and the queue was made from a list: that list, which is empty if it was
     * NULL. */
    bool made_from_list;
    size_t property_count;
    cl_queue_properties properties[QUEUE_MAX_PROPERTIES];
    struct backlog backlog;
};

/* `handle` may be invalid: no call is made to the driver. NULL means unknown. */
struct queue *queues_find(cl_command_queue handle);

/* Starts the entry of a queue that has just been made, or that we had not seen. */
struct queue *queues_adopt(struct loader *loader, cl_command_queue handle);

/* The queue of a successful enqueue. */
struct queue *queues_of_command(const struct call *call);

/* NULL for a user event, or an invalid one. */
struct queue *queues_of_event(struct loader *loader, cl_event event);

#endif
