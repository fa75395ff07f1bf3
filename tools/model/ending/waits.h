/* Who waits, for what, and for how long that may be healthy. */
#pragma once

#include "model/ending/inquiry.h"

const struct ocltrace_thread *waits_longest_in_call(const struct walk *walk);

/* Whether a thread was still making these queries at the end. */
bool waits_keeps_polling(const struct inquiry *self, const struct trail_poll *poll);

/* Each makes the ending tell of one waiter. The last chooses it for the whole process. */
void waits_take_thread(struct inquiry *self, const struct ocltrace_thread *thread);
void waits_take_poll(struct inquiry *self, const struct trail_poll *poll);
void waits_find_waiter(struct inquiry *self);

/* See backlog_targets(). */
struct backlog waits_backlog_of(const struct inquiry *self, const struct ocltrace_call *call);
struct backlog waits_backlog_of_waiter(const struct inquiry *self);

void waits_add_launch_in_call(struct inquiry *self, const struct ocltrace_thread *thread);
struct ending_callback waits_running_callback(const struct inquiry *self);

/* Both return for how long a wait may be healthy. The second fills in what it is behind. */
uint64_t waits_patience_with(const struct inquiry *self, const GPtrArray *runnable);
uint64_t waits_find_root(struct inquiry *self, const struct backlog *backlog);

/* Whether the waiter may be a worker that rests behind a user event until there is work. */
bool waits_may_be_resting(const struct inquiry *self);

/* Whether the whole process is stuck behind its waiter. */
void waits_judge(struct inquiry *self);
