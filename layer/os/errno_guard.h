/* Brackets our own system calls, which must neither change the program's errno nor become a
 * point at which its thread is cancelled. */
#ifndef OS_ERRNO_GUARD_H
#define OS_ERRNO_GUARD_H

#include <errno.h>
#include <pthread.h>

struct detour {
    int error;
    int cancel_state;
};

static inline struct detour detour_begin(void)
{
    struct detour detour = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &detour.cancel_state);
    return detour;
}

static inline void detour_end(struct detour detour)
{
    pthread_setcancelstate(detour.cancel_state, NULL);
    errno = detour.error;
}

#endif
