/* The library from load to exit, and across fork. Nothing is ever shut down, because programs go
 * on calling OpenCL from exit handlers and destructors that run after ours. */
#pragma once

#include "record/thread.h"

/* At the process's first OpenCL call, this also opens the trace and chooses the hooks. */
struct thread *lifetime_start_thread(void);

/* NULL means that calls are only passed on: memory ran out, or another copy records them. */
static inline struct thread *lifetime_thread(void)
{
    return LIKELY(thread_self) ? thread_self : lifetime_start_thread();
}
