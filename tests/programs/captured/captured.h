/* Launches for capture, replace and replay. Each mode prints a digest of its results. */
#pragma once

#include "support/program/rig.h"

enum { ITEMS = 64, BYTES = ITEMS * sizeof(int) };

#define SET(index, value) MUST(clSetKernelArg(rig.kernel, index, sizeof(value), &(value)))

/* Makes `rig.kernel` one of the shared source's. */
void use_kernel(const char *name);
void open_device(void);

/* Holds 1, 2, 3 and so on. */
cl_mem new_numbers(size_t count, cl_mem_flags flags);
void launch(size_t local, const cl_event *after, cl_event *event);
void say_digest(cl_mem buffer, size_t count);

void kinds(void), images(void), shared(void), linked_list(void), usm(void), large(void);
void user_event(void), callback(void), overwritten(void), abandoned(void), refused_first(void);
void cancelled(void), crashing(void), cached(void), linked(void), grouped(void);
