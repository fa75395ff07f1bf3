/* Brackets our own system calls, which must neither change the program's errno nor become a
 * point at which its thread is cancelled. */
#ifndef OS_ERRNO_GUARD_H
#define OS_ERRNO_GUARD_H

#include <errno.h>
#include <pthread.h>

struct errno_guard {
    int error;
    int cancel_state;
};

static inline struct errno_guard errno_guard_begin(void)
{
    struct errno_guard guard = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
    return guard;
}

static inline void errno_guard_end(struct errno_guard guard)
{
    pthread_setcancelstate(guard.cancel_state, NULL);
    errno = guard.error;
}

#endif
