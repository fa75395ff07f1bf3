/* Counts like builds, and keeps the notes of the first of each, since a trace may lose them. */
#pragma once

#include "common/format/cursor.h"
#include "common/model/meter.h"
#include "common/totals/digest.h"

struct builds;

/* It adds to the digest's `builds`, and frees them with itself. */
struct builds *builds_new(struct digest *digest, size_t most_programs);
void builds_free(struct builds *builds);

/* Takes any note of the facts, with its record's body. The meter is told of builds in the
 * background, whose `ticks` last `tick_ns` each. */
void builds_add(struct builds *builds, const struct ocltrace_note *note, struct cursor body,
                uint64_t tick_ns, struct meter *meter);
