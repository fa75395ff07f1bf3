/* The process-wide locks. None is held across a call to a driver or to the dynamic linker, and a
 * thread that needs several takes them in this order. */
#ifndef OS_LOCKS_H
#define OS_LOCKS_H

enum lock {
    LOCK_OBJECTS, /* for adding to tables, and for giving out ids together with their notes */
    LOCK_START,
    LOCK_FACTS,
    LOCK_COUNT
};

void lock_take(enum lock lock);
void lock_drop(enum lock lock);

/* In a forked child. The locks are not held across the fork, since the program's own fork handlers
 * may call OpenCL or wait for a thread that does. So what they guard must be usable after each
 * single store. */
void locks_reset(void);

#endif
