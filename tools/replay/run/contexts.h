/* Contexts and queues. A context has one device: that of its first queue. */
#pragma once

#include "replay/run/recording.h"

/* This skims all the calls, since a context may be used before it has a queue. */
void contexts_open(struct recording *self, struct ocltrace_facts *facts);

void contexts_create(struct recording *self, const struct ocltrace_call *call);
void contexts_create_queue(struct recording *self, const struct ocltrace_call *call);

/* A queue in order, on which the program has no commands. */
struct resource *contexts_own_queue(struct recording *self, struct resource *context);

/* Issues what must come before the release of a context, a queue or an allocation. */
void contexts_ending(struct recording *self, struct resource *resource);
