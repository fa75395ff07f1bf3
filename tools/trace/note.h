#pragma once

#include "common/format/note.h"
#include "trace/window.h"

/* Returns the note as one allocation, or rejects the record and returns NULL. */
struct ocltrace_note *note_decode(struct window *window, const struct record *record,
                                  int64_t time_ns);

/* The same for a note that stays in memory, of which a trace may have only so much. Adds its size
 * to `held`, unless that is NULL. */
struct ocltrace_note *note_keep(struct window *window, const struct record *record, int64_t time_ns,
                                size_t *held);
