/* One launch of a copy that is ready. */
#pragma once

#include "observe/timing/copies.h"
#include "observe/timing/slots.h"
#include "state/commands.h"

struct shape {
    uint64_t items; /* 0 for a launch that no copy can take */
    size_t group;   /* 0 if the driver chooses */
};

struct stamped {
    struct queue *queue;
    struct kernel *kernel;
    struct copy *copy;
    struct shape shape;
    struct sample_group *group;
    uint64_t mark;
    struct slot *slot; /* these two come from stamped_begin() */
    struct copy_handle *handle;
};

extern const struct command_client stamped_client; /* whose data is the slot */

/* While it is set, every launch goes through the hooks. */
extern INTERNAL atomic_bool stamped_is_held_up;

/* `args` are those of a clEnqueueNDRangeKernel. */
struct shape shape_of(const uint64_t *args);

bool stamped_is_possible(const struct stamped *stamped);

/* Between these two, the handle's kernel is launched. What the driver says of it is not for the
 * program. If either returns false, the original must be launched instead. */
bool stamped_begin(struct stamped *stamped);
bool stamped_end(const struct stamped *stamped, cl_int status);

/* Lets later launches of this shape take the shortcut. */
void stamped_remember(struct copy *copy, struct shape shape, struct sample_group *group);

/* The shortcut, for a launch that needs nothing else of the hooks. The first finds out all of
 * `stamped` and begins it, and the second follows its record. */
bool stamped_begin_usual(struct stamped *stamped, const uint64_t *args);
void stamped_put_in_flight(const struct stamped *stamped, uint64_t id, const cl_event *event,
                           struct thread *thread);
