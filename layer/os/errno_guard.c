#include "os/errno_guard.h"

#include <errno.h>
#include <pthread.h>

struct errno_guard errno_guard_begin(void)
{
    struct errno_guard guard = {.error = errno};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard.cancel_state);
    return guard;
}

void errno_guard_end(struct errno_guard guard)
{
    pthread_setcancelstate(guard.cancel_state, NULL);
    errno = guard.error;
}
