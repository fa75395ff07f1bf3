/* The unfinished commands that something waits for, directly or not. */
#pragma once

#include "model/graph.h"
#include "model/walk.h"

enum { ENDING_MOST_LINKS = 4, ENDING_MOST_SUSPECTS = 6 };

struct ending_link {
    const char *name; /* a kernel's or a function's */
    uint64_t queue;
};

/* What a wait is behind, nearest first. A longer chain keeps its start and its last command. */
struct ending_chain {
    struct ending_link links[ENDING_MOST_LINKS];
    size_t length;
    uint64_t user_event; /* N, as in event#N, if the root is one that was not set */
    bool is_abandoned;   /* the program has released that event, and so cannot set it */
};

/* The commands that may have been running, by name. */
struct ending_suspects {
    const char *names[ENDING_MOST_SUSPECTS];
    size_t count;    /* of the names above */
    bool has_more;   /* than those */
    size_t commands; /* of all names */
};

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
