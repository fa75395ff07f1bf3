/* What was so at each timed command's enqueue, kept until the command ends: its arguments, and what
 * it had to wait for. */
#pragma once

#include "cmd/report/arguments.h"

enum { IN_FLIGHT_MOST_WAITS = 32 };

/* A command that was not known to be over, or a user event that was not set. */
struct awaited {
    const char *name;    /* interned; NULL for a user event */
    uint64_t number;     /* N, as in queue#N or event#N */
    int64_t enqueued_ns; /* on the process's clock */
};

struct enqueue_facts {
    struct argument_list *arguments; /* may be NULL */
    bool lacks_arguments;            /* that it had, for want of room */
    unsigned wait_count;             /* only the first IN_FLIGHT_MOST_WAITS are in `waits` */
    const struct awaited *waits;
};

struct in_flight *in_flight_new(struct arguments *arguments);
void in_flight_free(struct in_flight *in_flight);

/* It goes after the arguments' consumer, and after those that ask the next question. */
struct consumer in_flight_consumer(struct in_flight *in_flight);

/* Within a consumer's `finished`. NULL if too many commands were in flight to keep its facts. */
const struct enqueue_facts *in_flight_find(const struct in_flight *in_flight,
                                           const struct work *work);
