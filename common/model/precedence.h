/* Which of a process's commands are ordered before which: by a queue, a wait list, a marker or a
 * barrier, or by a wait, poll, callback or blocking call on any thread. It goes by the calls alone,
 * and never by what the device happened to do. */
#pragma once

#include "common/model/objects.h"
#include "common/model/sync_calls.h"
#include "common/model/work.h"

/* All that is needed of a command to compare it with later ones. */
struct position {
    uint64_t number;
    unsigned chain;
    bool is_in_doubt;
};

struct precedence;

struct precedence *precedence_new(struct objects *objects);
void precedence_free(struct precedence *precedence);

/* Each object's start and end, and each call that succeeded. The last returns what that means. */
void precedence_created(struct precedence *precedence, const struct object *object,
                        const struct ocltrace_call *call);
void precedence_released(struct precedence *precedence, const struct object *object);
enum sync_effect precedence_take_call(struct precedence *precedence,
                                      const struct ocltrace_call *call);

/* The command of the call that was taken last. */
struct position precedence_add(struct precedence *precedence, const struct ocltrace_call *call,
                               const struct work *work);

/* False only if the calls prove that nothing orders a command before the one that was added last.
 * In doubt it is true: behind an unset user event, after a wait for a semaphore, and beyond 32
 * commands side by side. */
bool precedence_follows(const struct precedence *precedence, struct position earlier);

/* Whether a command need not be added, if all earlier positions are then forgotten: this one and
 * all before it went to one queue, in order, and nothing can put later ones in doubt. */
bool precedence_can_skip(struct precedence *precedence, const struct work *work);
