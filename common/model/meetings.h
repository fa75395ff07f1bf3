/* Finds commands that nothing orders, and that are given the same memory, where one may write. It
 * judges nothing: whether they get in each other's way depends on their kernels' sources. */
#pragma once

#include "common/model/accesses.h"
#include "common/model/work.h"

enum { TOUCH_READS = 1, TOUCH_WRITES = 2, TOUCH_LAUNCH = 4, TOUCH_WHOLE = 8 };

/* What one command may do to one piece of memory. The totals store these structures member by
 * member, so all their numbers have 64 bits. */
struct touch {
    uint64_t function, kernel_id, argument, type; /* the last is that of the object */
    uint64_t flags;                               /* with TOUCH_WHOLE, a transfer moves all bytes */
    uint64_t offset, size;                        /* as in struct access */
    uint64_t first_item, width, items;            /* of a launch; two are in dimension 0 */
};

struct meeting {
    struct {
        struct touch earlier, later;
        uint64_t shares_queue, stack; /* the later command's */
        uint64_t is_mixed;            /* of many ranges and work sizes, which are then all 0 */
    } key;
    uint64_t count;
    uint64_t storage_type, storage_number;
    uint64_t queues[2]; /* N, as in queue#N: the earlier one's first, as for the times */
    int64_t times_ns[2];
};

/* Returns the count that it has raised, or NULL. A later call may lower that again. */
typedef uint64_t *meetings_observer(void *context, const struct meeting *meeting);

struct meetings;

/* While a process uses one queue, in order, only its first `most_alone` commands are followed. */
struct meetings *meetings_new(struct objects *objects, struct accesses *accesses,
                              uint64_t most_alone, meetings_observer *observer, void *context);
void meetings_free(struct meetings *meetings);

/* Each object's start and end, each call that succeeded, and then its command if it has one. */
void meetings_created(struct meetings *meetings, const struct object *object,
                      const struct ocltrace_call *call);
void meetings_released(struct meetings *meetings, const struct object *object);
void meetings_take_call(struct meetings *meetings, const struct ocltrace_call *call);
void meetings_add(struct meetings *meetings, const struct ocltrace_call *call,
                  const struct work *work);
