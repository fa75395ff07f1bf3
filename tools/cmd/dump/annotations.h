/* The lines of a dump that are not calls. */
#pragma once

#include "cmd/dump/entry.h"
#include "output/decode/call_format.h"

void annotations_introduce(struct entries *entries);
void annotations_note(struct entries *entries, const struct ocltrace_event *event);
void annotations_repeats(struct entries *entries, const struct ocltrace_event *event);
void annotations_own_time(struct entries *entries, const struct ocltrace_event *event);
void annotations_gap(struct entries *entries, const struct ocltrace_event *event);
void annotations_unrecorded(struct entries *entries, const struct unrecorded *function);
void annotations_unfinished_call(struct entries *entries, struct call_format *format,
                                 const struct ocltrace_thread *thread);

/* How a command ended. `event` has its times, or is NULL if none came. */
void annotations_command(struct entries *entries, const struct work *work,
                         const struct ocltrace_event *event);

/* What the trace lacks, and how the process ended if that was not by exit(). */
void annotations_conclude(struct entries *entries);
