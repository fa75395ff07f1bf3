/* The lines of a dump that are neither calls nor commands. */
#ifndef CMD_DUMP_ANNOTATIONS_H
#define CMD_DUMP_ANNOTATIONS_H

#include "cmd/dump/entry.h"

void annotations_introduce(struct entries *entries);
void annotations_note(struct entries *entries, const struct ocltrace_event *event);
void annotations_gap(struct entries *entries, const struct ocltrace_event *event);
void annotations_unrecorded(struct entries *entries, const struct ocltrace_note *note);
void annotations_unfinished_call(struct entries *entries, const struct ocltrace_thread *thread);

/* What the trace lacks, and how the process ended if that was not by exit(). */
void annotations_conclude(struct entries *entries, uint64_t vanished_calls);

#endif
