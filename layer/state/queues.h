/* Command queues, and the queue that each command buffer runs on. */
#pragma once

#include "os/locks.h"
#include "state/devices.h"

/* A queue's part of commands.h, which alone uses it. */
struct flight {
    struct mutex lock;
    struct pending *oldest, *newest, *spare;
    _Atomic uint64_t added; /* the newest command's sequence number */
    _Atomic size_t count;
    _Atomic size_t events; /* how many of them have one */
    size_t check_at;       /* the count at which an enqueue looks for finished ones */
    struct queue *next_busy, **busy_link; /* changed under LOCK_OBJECTS too */
};

/* The same for observe/timing/detour.h. */
struct detour {
    bool is_needed; /* the queue has no profiling, which would slow all its commands */
    struct mutex lock;
    atomic_uint passing; /* enqueues that are under way on the queue itself */
    _Atomic cl_command_queue twin;
};

struct queue {
    struct object object;
    struct loader *loader;
    struct device *device; /* may be NULL */
    struct quirks quirks;
    bool has_callbacks; /* OpenCL 1.0 has none */
    atomic_bool in_order;
    _Atomic uint64_t barrier;     /* out of order: later commands wait for those up to this one */
    atomic_bool has_unknown_ties; /* commands may wait for others in ways that we do not follow */
    struct flight flight;
    struct detour detour;

    atomic_bool hides_profiling;  /* it is on, but the program did not ask for it */
    atomic_bool profiling_paused; /* ...and we have switched it off between samples */
    atomic_uint profiling_users;  /* for observe/timing/pausing.h */
    /* If it is hidden, and the queue was made from a list: a copy, which is empty for NULL. */
    cl_queue_properties *properties;
    size_t property_count;
};

extern INTERNAL THREAD_LOCAL struct recent_object queues_recent;

/* `handle` may be invalid: no call is made to the driver. NULL means unknown. */
static inline struct queue *queues_find(cl_command_queue handle)
{
    return objects_find_again(&queues_recent, OBJECT_QUEUE, handle);
}

/* The first queue that it was recorded for, or NULL. `handle` may be invalid. */
struct queue *queues_of_command_buffer(const void *handle);

/* The queue of a successful enqueue, or NULL. */
struct queue *queues_of_command(const struct call *call);
