/* The commands in flight. This joins each enqueue to its device times, judges those, and aligns
 * them with the host's clock. */
#pragma once

#include "common/model/work.h"

struct flight_observer {
    /* As soon as a command's times come, with its outcome and duration. It may be NULL. */
    void (*ended)(void *context, const struct work *work, const struct ocltrace_event *times);
    /* Exactly once for each command. This may wait until the device's clock is better known. */
    void (*finished)(void *context, const struct work *work);
    void *context;
};

struct flight;

/* Only the process's origins are read, and not before a command ends. */
struct flight *flight_new(const struct ocltrace_process *process, struct flight_observer observer);

/* What is left in flight comes to `finished` as unfinished. */
void flight_free(struct flight *flight);

/* Takes over the reference to `work->replayed`. */
void flight_add(struct flight *flight, struct work *work);

/* Returns false if no such command is in flight. */
bool flight_end(struct flight *flight, const struct ocltrace_event *times);

/* Finishes the commands that are only waiting for their device's clock. */
void flight_flush(struct flight *flight);

/* Shows what flight_free() would give to `finished` now. */
void flight_peek(const struct flight *flight, void (*visit)(void *context, const struct work *work),
                 void *context);
