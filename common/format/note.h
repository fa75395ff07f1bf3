/* Decodes a note's record, after its time. */
#pragma once

#include "common/format/cursor.h"
#include "ocltrace.h"

bool note_is_named(struct cursor body, const char *name);

/* Returns the note as one allocation for free(), or NULL if it is malformed. */
struct ocltrace_note *note_parse(struct cursor body, int64_t time_ns);

/* Of that allocation, for a body of so many bytes. */
size_t note_size(size_t body_size, size_t field_count);
