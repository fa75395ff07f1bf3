/* No lock is held across a call to a driver or to the dynamic linker. Nor is one held across a
 * fork, since the program's own fork handlers may call OpenCL or wait for a thread that does. So a
 * child resets its locks, and what they guard must be usable after each single store. */
#pragma once

#include <pthread.h>

/* Zero is a free one. */
struct mutex {
    pthread_mutex_t inner;
};

void mutex_lock(struct mutex *mutex);
void mutex_unlock(struct mutex *mutex);

/* The process-wide locks. A thread that needs several takes them in this order, and after the
 * mutex of any object. */
enum lock {
    LOCK_START,
    LOCK_OBJECTS, /* for adding to tables, and for giving out ids together with their notes */
    LOCK_FACTS,
    LOCK_SPOOL,
    LOCK_COUNT
};

void lock_take(enum lock lock);
void lock_drop(enum lock lock);
void locks_reset(void);
