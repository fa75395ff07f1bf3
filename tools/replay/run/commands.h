/* When commands are issued. One that waits for an unset user event, by any path, is held until the
 * program sets that event, so the steps have no user events and can never wait for ever. */
#pragma once

#include "replay/run/recording.h"

/* It has a use of each resource. */
struct command {
    struct step *step;
    struct resource *queue;
    GPtrArray *waits;
    uint64_t transfer; /* or 0 */
};

void commands_open(struct recording *self);

/* Takes over the command's parts. */
void commands_submit(struct recording *self, struct command command);

void commands_set_user_event(struct recording *self, struct resource *event, int32_t status);

/* The program has waited for an event, or for all of a queue. */
void commands_wait(struct recording *self, struct resource *awaited);

/* The program has seen an event's end, or with `is_later` will be called at it. */
void commands_watch(struct recording *self, struct resource *event, bool is_later);
