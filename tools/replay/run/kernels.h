/* Programs, kernels and their arguments. Their calls only change what is known here: the steps
 * come with the first launch that needs them. */
#pragma once

#include "replay/run/recording.h"

void kernels_open(struct recording *self);

/* Any call that creates or builds a program, a failed build included. */
void kernels_take_program(struct recording *self, const struct ocltrace_call *call);
void kernels_take_constant(struct recording *self, const struct ocltrace_call *call);

/* At the end, issues the builds whose calls never returned. */
void kernels_build_unfinished(struct recording *self);

void kernels_create(struct recording *self, const struct ocltrace_call *call);

/* `setter` stands for the recorded function, which sets an argument or execution information. */
void kernels_set(struct recording *self, const struct ocltrace_call *call, enum call_id setter);

/* Gives the step a launch with the kernel's arguments as they are now. False after refusing. */
bool kernels_describe(struct recording *self, const struct ocltrace_call *call, struct step *step);

/* Counts a launch, where the program enqueues it. */
void kernels_count(struct recording *self, struct launch *launch);

/* Issues what the kernel still lacks for a launch that comes next. */
void kernels_prepare(struct recording *self, const struct launch *launch);
