/* A hang or a crash in words, the same in every command. All of it is interned. */
#pragma once

#include "model/ending/ending.h"

/* A sentence or two, the cause first. The ending is not ENDING_PLAIN. */
const char *story_of(const struct ending *ending);

/* The wait chain with its queues, a link a line; "" without one. */
const char *story_chain(const struct ending *ending);

/* For an ending with a stranded thread. */
const char *story_stranded(const struct ending *ending);
const char *story_stranded_chain(const struct ending *ending);

const char *story_advice(const struct ending *ending);

/* What a process did that left without exit(), such as "was replaced by exec"; or NULL. */
const char *story_departure(const struct ocltrace_process *process);

/* Whether a run with --finish would name the command, where this one cannot. */
bool story_needs_finish(const struct ending *ending);
const char *story_finish_command(const struct ending *ending);
