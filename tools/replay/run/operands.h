/* From a recorded call to a step, by the API table alone. */
#pragma once

#include "replay/run/recording.h"

/* A call of `id`, which may be another function than the recorded one: each argument is the
 * recorded one of its name, or 0. The queue, wait list and event are left out, and so is a pointer
 * to the program's own memory, whose index goes to `host` (-1 if there is none, and 0 if there are
 * two). Returns NULL after refusing. */
struct step *operands_translate(struct recording *self, const struct ocltrace_call *call,
                                enum call_id id, int *host);

/* A step's operand by name, or NULL. */
struct operand *operands_find(const struct step *step, const char *name);

/* An operand's number, or one of those that it points to; 0 for a NULL operand. */
size_t operands_size(const struct operand *operand, size_t element);
