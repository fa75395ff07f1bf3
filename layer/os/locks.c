#include "os/locks.h"

static struct mutex locks[LOCK_COUNT];

void mutex_lock(struct mutex *mutex)
{
    pthread_mutex_lock(&mutex->inner);
}

void mutex_unlock(struct mutex *mutex)
{
    pthread_mutex_unlock(&mutex->inner);
}

void lock_take(enum lock lock)
{
    mutex_lock(&locks[lock]);
}

void lock_drop(enum lock lock)
{
    mutex_unlock(&locks[lock]);
}

void locks_reset(void)
{
    for (enum lock lock = 0; lock < LOCK_COUNT; lock++)
        locks[lock] = (struct mutex){0};
}
