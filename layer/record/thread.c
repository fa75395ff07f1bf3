#include "record/thread.h"

#include "os/errno_guard.h"
#include "record/hash.h"
#include "record/lifetime.h"

#include <stdlib.h>

_Thread_local struct thread *thread_self __attribute__((tls_model("initial-exec")));

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t key;
static bool has_key;
static atomic_uint threads;

/* A later destructor that calls OpenCL starts the thread again, and the key's new value brings
 * us back here. */
static void thread_end(void *argument)
{
    struct thread *thread = argument;
    stream_close(&thread->stream);
    thread_self = NULL;
    free(thread);
}

static void create_key(void)
{
    has_key = pthread_key_create(&key, thread_end) == 0;
}

struct thread *thread_start(void)
{
    struct errno_guard guard = errno_guard_begin();
    lifetime_start();
    pthread_once(&key_once, create_key);
    struct thread *thread = calloc(1, sizeof *thread);
    if (thread) {
        thread->error = &errno;
        thread->random = hash_add(clock_ticks(), (uintptr_t)thread);
        stream_init(&thread->stream, CHUNK_CALLS, ++threads);
        stream_refill(&thread->stream, 0); /* so that even the first call is named in a crash */
        if (has_key)
            pthread_setspecific(key, thread);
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
