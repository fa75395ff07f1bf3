#include "record/thread.h"

#include "os/errno_guard.h"
#include "os/jiffy.h"
#include "os/task.h"

#include <errno.h>
#include <stdlib.h>

THREAD_LOCAL struct thread *thread_self;

enum { WARY_CALLS = 256, MEASURE_EVERY = 61, SLOW_CYCLES = 2000 };

static atomic_uint threads;

/* A later destructor that calls OpenCL starts the thread again, which brings us back here. */
static void thread_end(void *argument)
{
    struct thread *thread = argument;
    stream_close(&thread->stream);
    thread_self = NULL;
    free(thread);
}

struct thread *thread_start(void)
{
    struct errno_guard guard = errno_guard_begin();
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread) {
        thread->error = &errno;
        thread->wary_calls = WARY_CALLS;
        stream_init(&thread->stream, CHUNK_CALLS, ++threads);
        stream_refill(&thread->stream, 0); /* so that even the first call is named in a crash */
        task_on_thread_end(thread_end, thread);
    }
    thread_self = thread;
    errno_guard_end(guard);
    return thread;
}

uint64_t thread_measure(struct thread *thread, uint64_t start)
{
    uint64_t end = clock_cycles();
    thread->wary_calls =
        end - start > SLOW_CYCLES ? WARY_CALLS : thread->wary_calls - !!thread->wary_calls;
    thread->quick_calls = thread->wary_calls || !jiffy_is_found() ? 0 : MEASURE_EVERY;
    thread->jiffy = *jiffy;
    return end > start ? end : start + 1; /* 0 stands for a duration that is not known */
}

void thread_forget(void)
{
    /* The fork may have come from inside a call, which still points to the old state. */
    threads = 0;
    if (thread_self)
        stream_abandon(&thread_self->stream, UINT32_MAX);
    thread_self = NULL;
}
