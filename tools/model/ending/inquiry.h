/* One look at a process that may be sick: what has been read of it, and what has been found. */
#pragma once

#include "model/ending/diagnosis.h"
#include "model/ending/trail.h"

/* How long nothing must have happened for a process to count as stuck. A live one gets twice as
 * long, since nobody has given up on it yet. */
#define SECOND UINT64_C(1000000000)
#define DEADLOCK_NS SECOND               /* with nothing on the way that could end the wait */
#define LONG_COMMAND_NS (5 * SECOND / 2) /* behind a command that may only be slow */
#define LONG_CALL_NS (10 * SECOND)
#define UNKNOWN_NS (30 * SECOND) /* where nothing tells how long the wait should take */
#define LONG_BUILD_NS (600 * SECOND)

struct inquiry {
    struct ending ending;
    struct trail trail;
    const struct walk *walk;
    int64_t end_ns;
    const struct ocltrace_thread *thread; /* the one that the ending tells of, or NULL */
    const struct trail_poll *poll;        /* or else the polls that it tells of, or NULL */
};

static inline uint64_t inquiry_since(const struct inquiry *self, int64_t ns)
{
    return span_length((struct span){ns, self->end_ns});
}

static inline uint64_t inquiry_patience(const struct inquiry *self, uint64_t ns)
{
    return self->ending.is_live ? 2 * ns : ns;
}

static inline void inquiry_note_debut(struct inquiry *self, const struct graph_node *node)
{
    if (!self->ending.uncompiled && debuts_may_compile(self->trail.debuts, node))
        self->ending.uncompiled = trail_name(node->kernel, node->name);
}

static inline void inquiry_add_suspect(struct inquiry *self, const char *name,
                                       struct null_argument null)
{
    backlog_add_suspect(&self->ending.suspects, name);
    if (null.is_found && !self->ending.null_user) {
        self->ending.null_user = name;
        self->ending.null = null;
    }
}
