/* A kernel object has one set of arguments. A thread that sets one, loses it to another thread's
 * value before any launch has used it, and then launches, has launched with the wrong value. */
#pragma once

#include "common/model/accesses.h"

/* Like launches, with the first of them. The totals store this member by member. */
struct clash {
    struct {
        uint64_t kernel_id, stack;
    } key;
    uint64_t count;
    uint64_t has_launchers; /* more than one thread launches the kernel object */
    uint64_t kernel_number, argument;
    uint64_t loser, winner; /* threads */
    int64_t set_ns, lost_ns, launched_ns;
};

struct clashes;

/* It adds to `rows`, a list of addresses, and frees them with itself. A kernel that has changed
 * hands once at most rests after `most_alone` settings in a row by one thread, until another uses
 * it, which raises `*wakings`. */
struct clashes *clashes_new(struct objects *objects, struct accesses *accesses, struct array *rows,
                            uint64_t most_alone, uint64_t *wakings);
void clashes_free(struct clashes *clashes);

/* For a call with a kernel that succeeded. Returns false if its like need not be shown, as long as
 * they come from that thread and there is no waking. */
bool clashes_take_call(struct clashes *clashes, const struct ocltrace_event *event);
void clashes_released(struct clashes *clashes, const struct object *object);
