/* What a walk of a process's records leaves for judging its end. */
#pragma once

#include "common/format/format.h"
#include "common/model/sync_calls.h"
#include "model/ending/debuts.h"
#include "model/ending/nulls.h"
#include "model/graph.h"
#include "model/walk.h"

enum { TRAIL_CALLBACKS = 64 };

struct trail_callback {
    uint64_t event;                /* a handle */
    const struct graph_node *node; /* with a reference, or NULL */
    int64_t time_ns;
};

/* A command that was in flight when the device crashed. */
struct casualty {
    const struct graph_node *node;
    bool has_succeeded, never_started;
};

/* Queries that found their command unfinished, with the latest of them. */
struct trail_poll {
    const struct ocltrace_thread *thread;
    const struct graph_node *node;
    int64_t since_ns, time_ns;
    int32_t status;
    uint64_t count;
};

struct trail {
    int64_t progress_ns; /* when work was last started or seen to end */
    uint64_t longest_wait_ns;
    uint64_t longest_gate_ns;                  /* from the making of a user event to its setting */
    const struct ocltrace_thread *gate_setter; /* the latest to do that outside a callback */
    GHashTable *longest_runs;                  /* by trail_name(): of uint64_t */
    GHashTable *flushed_ns;                    /* by a queue's number: when it last was */
    bool is_blind; /* commands were lost sight of, and none has ended since */

    GPtrArray *waiters; /* the first walk's threads whose calls tell what outlasted a gap */

    struct trail_poll poll; /* of any thread, since any progress */
    GHashTable *polls;      /* by thread: the same since its own progress */

    /* With --finish, the library itself waits for the latest command. */
    bool finishes;
    const struct graph_node *latest;
    const char *latest_function;
    unsigned latest_thread;

    struct trail_callback callbacks[TRAIL_CALLBACKS]; /* the latest that were set, in a ring */
    uint64_t callback_count;

    const struct graph_node *lanes[PROCESS_LANES]; /* the latest command of each */

    const struct ocltrace_call *call; /* the one that is being read */
    GHashTable *svm_users;            /* by an allocation's number: the latest node to use it */
    struct {
        const char *name;
        const struct graph_node *user;
    } freed; /* the latest that was freed while that node was unfinished */

    struct debuts *debuts;
    struct nulls *nulls; /* NULL unless it may have crashed */

    int32_t device_error;
    const char *device_error_function;
    int64_t device_error_ns;
    GPtrArray *casualties; /* oldest first */
    GHashTable *casualties_by_command;
};

/* Reads the process of a finished walk again, and closes no walk: the graph is left as at the
 * process's last moment.
 */
struct walk *trail_read(struct trail *trail, struct consumer *consumer, const struct walk *first,
                        bool may_have_crashed);
void trail_clear(struct trail *trail);

/* Whether earlier commands were timed that tell how long this one should take. */
bool trail_knows_time(const struct trail *trail, const struct graph_node *node);

/* Queries, markers, flushes and releases are what a polling loop is made of. The rest is progress.
 */
bool trail_is_progress(const struct ocltrace_event *event);
bool trail_is_fruitless_poll(const struct ocltrace_event *event);

/* Whether a failed call of the function can be how a driver tells of a kernel's crash. */
bool trail_may_tell(const struct ocltrace_function *function);
bool trail_has_called(const struct walk *walk, enum sync_effect effect);
bool trail_is_nvidia(const struct platform *platform);
bool trail_is_pocl(const struct platform *platform);

/* Interned. A kernel that shares its name has its code after it. */
const char *trail_name(const struct kernel *kernel, const char *otherwise);
