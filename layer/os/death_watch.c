/* A pidfd tells only once all is over. But the kernel wakes whoever waits for a priority-inheriting
 * futex as the first step of its owner's end, and takes any thread for the owner whose id is in the
 * word. That thread need not know. */
#include "os/death_watch.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10 };

static void (*tell)(void);

static void *watch(void *word)
{
    /* The owner would inherit a real-time priority. */
    if (sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){0}) == 0 &&
        syscall(SYS_futex, word, FUTEX_LOCK_PI, 0, NULL, NULL, 0) == 0)
        tell();
    return NULL;
}

void death_watch_start(uint64_t pid, void (*on_end)(void))
{
    /* Shared, since the owner of a private futex should be of this process. */
    uint32_t *word =
        mmap(NULL, sizeof *word, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (word == MAP_FAILED)
        return;
    *word = (uint32_t)pid;
    tell = on_end;
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_create(&thread, &attributes, watch, word);
    pthread_attr_destroy(&attributes);
}
