/* The host's side of reads, writes and maps, and the data that goes with them. */
#pragma once

#include "replay/run/recording.h"

void transfers_open(struct recording *self);

/* A note of what the program gave or got. */
void transfers_take(struct recording *self, const struct data *data);

/* Forgets what was given for a call that has no step. */
void transfers_cancel(struct recording *self, uint64_t id);

/* Stores what was given into new host memory of at least `size` bytes, which becomes the operand
 * `host` of a creation. False after refusing. */
bool transfers_initialise(struct recording *self, const struct ocltrace_call *call,
                          struct step *step, int host, size_t size);

/* Takes in an enqueue with that operand, which may be -1 for a map. False after refusing. */
bool transfers_describe(struct recording *self, const struct ocltrace_call *call, struct step *step,
                        int host);

/* Issues such an enqueue, with the steps that go around it. */
void transfers_issue(struct recording *self, struct step *step, uint64_t id);

/* Lets the step run on for a while, and then waits for it. This issues it. */
void transfers_issue_watched(struct recording *self, struct step *step);

/* A store or a check of what a note holds, with its relocations. */
struct step *transfers_access(struct recording *self, struct resource *place, size_t offset,
                              const struct data *data);

/* At the end, counts the reads that had no check. */
void transfers_close(struct recording *self);
