/* From recorded enqueues to commands. A command buffer is unrolled into those that it stands for,
 * so that it replays on any driver. In each function, `id` stands for the recorded one. */
#pragma once

#include "replay/run/recording.h"

void enqueued_take(struct recording *self, const struct ocltrace_call *call, enum call_id id);

void enqueued_create_buffer(struct recording *self, const struct ocltrace_call *call);
void enqueued_record(struct recording *self, const struct ocltrace_call *call, enum call_id id);
void enqueued_unroll(struct recording *self, const struct ocltrace_call *call);

/* Lets go of what a command buffer holds. */
void enqueued_ending(struct recording *self, struct resource *resource);
