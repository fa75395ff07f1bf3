/* Memory objects, samplers and allocations, and the memory that the host uses directly. */
#pragma once

#include "replay/run/recording.h"

/* `id` stands for the recorded function. */
void memories_create(struct recording *self, const struct ocltrace_call *call, enum call_id id);

/* Frees the one allocation, or the list of them, that a call names. */
void memories_free(struct recording *self, const struct ocltrace_call *call);

/* Sets what an enqueue's step `reads` and `writes`, from its operands. */
void memories_describe(struct step *step);

/* A note about memory that is used in place, or about shared memory. */
void memories_take(struct recording *self, const struct data *data);
