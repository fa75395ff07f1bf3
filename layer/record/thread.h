/* What the library keeps for each thread that has made an OpenCL call. */
#pragma once

#include "record/pace.h"
#include "record/stream.h"

struct thread {
    /* Inside a call that came by a symbol. The loader may bring it back to us as a layer. */
    bool by_symbol;
    int *error; /* this thread's errno */
    struct stream stream;
    struct pace pace;
};

extern INTERNAL THREAD_LOCAL struct thread *thread_self;

/* Once the process is set up. NULL means no memory. */
struct thread *thread_start(void);

static inline struct thread *thread_current(void)
{
    return LIKELY(thread_self) ? thread_self : thread_start();
}

/* In a forked child. */
void thread_forget(void);
