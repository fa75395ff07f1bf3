/* A trace as slices on tracks, for every export and for the report. It streams: a call comes when
 * it returns and a command when its end is known, so slices are not in order of time.
 *
 * Times are nanoseconds since the earliest process started. Processes line up by the wall clock.
 *
 *     struct timeline *timeline = timeline_new(trace, &sink, window);
 *     struct consumer consumer = timeline_consumer(timeline);
 *     walk_trace(trace, &consumer, 1, NULL);
 *     timeline_free(timeline);
 */
#pragma once

#include "output/timeline/sink.h"

struct timeline;

/* Slices that lie wholly outside the window are left out. */
struct timeline *timeline_new(const struct ocltrace *trace, const struct timeline_sink *sink,
                              struct span window);
struct consumer timeline_consumer(struct timeline *timeline);
void timeline_free(struct timeline *timeline);

/* warnings_of(), and then `clocks` if the processes ran on several hosts. */
GArray *timeline_warnings(const struct ocltrace *trace);
