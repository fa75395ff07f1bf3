/* One process's tracks, each made and announced when it is first needed. */
#pragma once

#include "output/timeline/sink.h"

struct tracks;

/* `last_id` is shared by all processes. */
struct tracks *tracks_new(struct pool *pool, const struct timeline_process *process,
                          const struct timeline_sink *sink, unsigned *last_id);

struct track *tracks_for_thread(struct tracks *tracks, const struct ocltrace_thread *thread);
struct track *tracks_for_memory(struct tracks *tracks);

/* A lane of the command's queue that has room for the span; the first, if it has no times. */
struct track *tracks_for_command(struct tracks *tracks, const struct work *work, struct span span);
