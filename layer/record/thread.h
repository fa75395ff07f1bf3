/* What the library keeps for each thread that has made an OpenCL call. */
#pragma once

#include "record/stream.h"

struct thread {
    /* Inside a call that came by a symbol. The loader may bring it back to us as a layer. */
    bool by_symbol;
    int *error;          /* this thread's errno */
    int quick_calls;     /* to go before the next one whose end is measured */
    unsigned wary_calls; /* to measure in a row, at first and after a slow one */
    uint32_t jiffy;      /* at the latest measured one */
    struct stream stream;
};

extern INTERNAL THREAD_LOCAL struct thread *thread_self;

/* Once the process is set up. NULL means no memory. */
struct thread *thread_start(void);

static inline struct thread *thread_current(void)
{
    return LIKELY(thread_self) ? thread_self : thread_start();
}

/* The end of a call that sets an argument. It decides how many may go unmeasured next. */
uint64_t thread_measure(struct thread *thread, uint64_t start);

/* In a forked child. */
void thread_forget(void);
