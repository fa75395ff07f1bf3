/* The places in a program that make OpenCL calls, and what each place costs. */
#pragma once

#include "model/symbols/stacks.h"
#include "model/walk.h"

struct site {
    struct stack *stack;
    const char *function, *kernel; /* interned; `kernel` may be NULL */
    uint64_t calls, host_ns;
    uint64_t device_ns; /* of the commands that it enqueued; a sampled one stands for its like */
    uint64_t doubt_ns;  /* of that; see struct work */
    bool is_sampled;
};

struct sites {
    GPtrArray *list; /* of struct site; sites_finish() puts the most expensive first */
    struct stacks *stacks;
    GHashTable *index;
    struct pool *pool;
    const char *function_names[OCLTRACE_MAX_FUNCTIONS];
};

struct sites *sites_new(void);
struct consumer sites_consumer(struct sites *sites);
void sites_finish(struct sites *sites);
void sites_free(struct sites *sites);
