#pragma once

#include "ocltrace.h"

/* Reads only each thread's newest chunk, and gives no event. That tells which call it is in. */
struct ocltrace_events *events_open_at_end(struct ocltrace_facts *facts);

/* Gives the events of those chunks. */
struct ocltrace_events *events_open_newest(struct ocltrace_facts *facts);

/* From now on, records of data are given as notes. */
void events_want_data(struct ocltrace_events *events);

/* From now on, calls of that kind, which must be clSetKernelArg, may be tallied like unwanted ones
 * unless their value is as wide as a handle. */
void events_skip_scalars(struct ocltrace_events *events, unsigned kind);

/* How many of the calls in ocltrace_tally() have no measured duration. */
uint64_t events_unmeasured(const struct ocltrace_events *events, unsigned kind);

/* Adds the call that ocltrace_next() has just given to the tally, as if it had not been wanted. */
void events_tally_latest(struct ocltrace_events *events);
