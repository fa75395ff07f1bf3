/* Launches that were given NULL for a pointer. That looks like a value of 0, or like a size of
 * local memory, unless the source shows the parameter or an earlier launch had a buffer there. */
#pragma once

#include "model/source/sources.h"
#include "model/walk.h"

struct null_argument {
    bool is_found;
    unsigned index;
    const char *declaration; /* interned; NULL without the source */
};

struct nulls;

struct nulls *nulls_new(void);
void nulls_free(struct nulls *nulls);

/* Each call that succeeded, and then its command, which is the graph's newest. */
void nulls_take_call(struct nulls *nulls, const struct walk *walk,
                     const struct ocltrace_call *call);
void nulls_take_enqueue(struct nulls *nulls, const struct walk *walk);
void nulls_take_gap(struct nulls *nulls);

/* The first one that the kernel may use: of a launch that has not returned, and of a command
 * that was unfinished at the latest enqueue. */
struct null_argument nulls_of_call(struct nulls *nulls, const struct walk *walk,
                                   const struct ocltrace_call *call);
struct null_argument nulls_of_command(const struct nulls *nulls, const struct graph_node *node);
