/* Passes on to commands.h whatever the program learns of its commands, and lets go of events
 * before anything that they could disturb. */
#pragma once

#include "state/queues.h"

void completions_follow(void);

/* Whether a new command needs a callback from the start. */
bool completions_must_watch(const struct queue *queue);
