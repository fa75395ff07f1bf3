/* Launches that were given NULL for a pointer. Only a kernel's source tells that from a value of 0,
 * or from the size of local memory. */
#pragma once

#include "model/source/sources.h"
#include "model/walk.h"

struct null_argument {
    const char *declaration; /* interned; NULL if there is no such argument */
    unsigned index;
};

struct nulls;

struct nulls *nulls_new(void);
void nulls_free(struct nulls *nulls);

/* Each call that succeeded, and then its command, which is the graph's newest. */
void nulls_take_call(struct nulls *nulls, const struct walk *walk,
                     const struct ocltrace_call *call);
void nulls_take_enqueue(struct nulls *nulls, const struct walk *walk);
void nulls_take_gap(struct nulls *nulls);

/* The first one that the kernel's body names: of a launch that has not returned, and of a command
 * that was unfinished at the latest enqueue. */
struct null_argument nulls_of_call(struct nulls *nulls, const struct walk *walk,
                                   const struct ocltrace_call *call);
struct null_argument nulls_of_command(const struct nulls *nulls, const struct graph_node *node);
