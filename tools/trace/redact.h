/* A copy of a trace without what privacy.h covers. Every chunk keeps its place and its size, and
 * only bytes that are understood get through, so nothing lingers in unused or damaged room. What
 * was damaged still reads as damaged. */
#pragma once

#include "trace/trace.h"

/* Takes the copy's next bytes, which are zeros for NULL. Returns false to stop. */
typedef bool redact_sink(void *context, const void *bytes, uint64_t size);

/* Gives `put` as many bytes as the source has. Returns false if `put` did. */
bool redact_source(struct ocltrace *trace, struct source *source, redact_sink *put, void *context);
