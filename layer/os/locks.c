#include "os/locks.h"

#include <pthread.h>

static pthread_mutex_t locks[LOCK_COUNT] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                                            PTHREAD_MUTEX_INITIALIZER};

void lock_take(enum lock lock)
{
    pthread_mutex_lock(&locks[lock]);
}

void lock_drop(enum lock lock)
{
    pthread_mutex_unlock(&locks[lock]);
}

void locks_reset(void)
{
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        pthread_mutex_init(&locks[lock], NULL);
}
