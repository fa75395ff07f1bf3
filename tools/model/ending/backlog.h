/* The unfinished commands that something waits for, directly or not. */
#pragma once

#include "model/ending/ending.h"
#include "model/graph.h"

struct backlog {
    GPtrArray *nodes;                    /* oldest first */
    GHashTable *reached;                 /* for each, the node that waits for it, or NULL */
    GPtrArray *runnable;                 /* those that may be running, but no markers */
    const struct graph_node *user_event; /* the nearest that is not set, or NULL */
    bool has_running; /* the driver is known not to have finished one of the runnable */
    bool is_drained;  /* for all that is known, every one of them is over */
};

/* What an unfinished call waits for, newest first. With NULL, all the commands that there are. */
GPtrArray *backlog_targets(const struct walk *walk, const struct ocltrace_call *call);

/* A crash may have overtaken the news of a command's end. A hang has left it time. */
struct backlog backlog_new(const struct graph *graph, const GPtrArray *targets, bool is_crash);
void backlog_clear(struct backlog *backlog);

/* From a target down to one of the nodes. */
struct ending_chain backlog_chain(const struct backlog *backlog, const struct graph_node *root);

void backlog_add_suspect(struct ending_suspects *suspects, const char *name);
