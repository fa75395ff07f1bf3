#include "record/thread.h"

#include "os/errno_guard.h"
#include "os/task.h"

#include <errno.h>
#include <stdlib.h>

THREAD_LOCAL struct thread *thread_self;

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
        stream_init(&thread->stream, CHUNK_CALLS, ++threads);
        stream_refill(&thread->stream, 0); /* so that even the first call is named in a crash */
        task_on_thread_end(thread_end, thread);
    }
    thread_self = thread;
    errno_guard_end(guard);
    return thread;
}

void thread_forget(void)
{
    /* The fork may have come from inside a call, which still points to the old state. */
    threads = 0;
    if (thread_self)
        stream_abandon(&thread_self->stream, UINT32_MAX);
    thread_self = NULL;
}
