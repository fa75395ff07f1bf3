/* What each of a process's unfinished commands waits for. The walk builds it if a consumer
 * `wants_graph`, and applies each event after the consumers have seen it. It holds a node until the
 * device or the host shows that the command is over. */
#pragma once

#include "common/model/coverage.h"
#include "common/model/objects.h"
#include "model/work.h"

/* A command or a user event. It is valid until the next event, unless graph_ref() keeps it. */
struct graph_node {
    const char *name;    /* see work_name() */
    uint64_t command;    /* the work's `id` */
    uint64_t queue;      /* N, as in queue#N */
    uint64_t user_event; /* N, as in event#N; 0 for a command */
    bool is_gated; /* when it was made, it may have been held up by a user event that was not set */
    int64_t enqueued_ns;
    const struct kernel *kernel; /* this and the device may be NULL */
    const struct device *device;
    uint64_t lane; /* its EXTRA_LANE, or 0 */
    bool runs_kernels, only_orders;
};

const struct graph_node *graph_ref(const struct graph_node *node);
void graph_unref(const struct graph_node *node);

struct graph;

/* ---- Questions ---- */

/* The nodes that are not known to be over, oldest first. In `enqueued`, the last is that command.
 */
const GQueue *graph_unfinished(const struct graph *graph);

/* False once it has lost a node: to a gap in the trace, or with more than 65,536 unfinished. */
bool graph_is_whole(const struct graph *graph);

bool graph_is_full(const struct graph *graph); /* so that the next node will cost the oldest */

/* The node of an event, by its handle, or NULL. It may be over. */
const struct graph_node *graph_event(const struct graph *graph, uint64_t event);
bool graph_is_finished(const struct graph_node *node);
bool graph_is_in_order(const struct graph *graph, uint64_t queue);

/* For one who knows better than the calls show. It may be over already. */
void graph_finish(struct graph *graph, const struct graph_node *node, int64_t time_ns);

/* Whether the program has released a user event. */
bool graph_is_abandoned(const struct graph_node *user_event);

/* When the latest was seen to end of all that an unfinished node has waited for; or 0. */
int64_t graph_moved_ns(const struct graph_node *node);

/* From the enqueue to the end of a command that took long and ended lately, with no user event. */
struct span graph_long_life(const struct graph *graph);

/* Appends the unfinished nodes that this one waits for directly. A root has none. */
void graph_waits(const struct graph_node *node, GPtrArray *waits);

/* ---- For the walk ---- */

struct graph *graph_new(struct objects *objects);
void graph_free(struct graph *graph);

/* Whether it needs a function's calls, besides enqueues and those that objects_wants(). */
bool graph_wants(struct graph *graph, const struct ocltrace_function *function);

void graph_created(struct graph *graph, const struct object *object,
                   const struct ocltrace_call *call);
void graph_released(struct graph *graph, const struct object *object);
void graph_add(struct graph *graph, const struct ocltrace_call *call, const struct work *work);
void graph_update(struct graph *graph, const struct ocltrace_event *event);
