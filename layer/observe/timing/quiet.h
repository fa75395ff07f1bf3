/* NVIDIA's driver waits for all running work when it builds a program, or frees one or a buffer in
 * host memory. So we do those only when the work in flight is known to be brief. */
#pragma once

#include "record/thread.h"
#include "state/objects.h"

/* Counts a command that may run for long, from its enqueue until it is over. */
void quiet_count_long(int change);

bool quiet_is_now(struct thread *thread);

/* Releases these, where they are not NULL, now or at a later quiet moment. */
void quiet_release(struct loader *loader, cl_program program, cl_mem buffer);
