/* What becomes of a timed command: an id in its call's record, and later a record of its times. */
#pragma once

#include "observe/timing/sampling.h"
#include "state/commands.h"

extern INTERNAL _Atomic uint64_t times_count;

static inline uint64_t times_next_id(void)
{
    return atomic_fetch_add_explicit(&times_count, 1, memory_order_relaxed) + 1;
}

/* Gives the command of a successful call its id and its client. */
void times_expect(struct call *call, const struct command_client *client, void *data);

/* `group` may be NULL. */
void times_write(const struct command *command, struct sample_group *group, struct thread *thread,
                 const struct outcome *outcome);
