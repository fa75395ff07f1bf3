#include "os/task.h"

#include "os/clock.h"
#include "os/compiler.h"
#include "os/errno_guard.h"
#include "os/locks.h"
#include "os/small_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

const char *task_stat_field(const char *line, int number)
{
    const char *at = strrchr(line, ')'); /* the end of field 2, a name that may have spaces */
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? at + 1 : NULL;
}

static uint64_t read_start_time(void)
{
    char status[1024];
    small_file_read("/proc/self/stat", status, sizeof status);
    const char *field = task_stat_field(status, TASK_STARTED_FIELD);
    return field ? strtoull(field, NULL, 10) : 0;
}

struct task_process task_process(void)
{
    struct task_process process = {(uint64_t)getpid(), (uint64_t)getppid(), read_start_time(), ""};
    gethostname(process.host, sizeof process.host - 1);
    return process;
}

uint32_t task_thread(char name[16])
{
    struct errno_guard guard = errno_guard_begin();
    prctl(PR_GET_NAME, name);
    errno_guard_end(guard);
    return (uint32_t)gettid();
}

uintptr_t task_stack_end(uintptr_t address)
{
    static THREAD_LOCAL void *start;
    static THREAD_LOCAL size_t size;
    if (!size) {
        struct errno_guard guard = errno_guard_begin();
        pthread_attr_t attributes;
        size = 1; /* a failure is not tried again */
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &start, &size);
            pthread_attr_destroy(&attributes);
        }
        errno_guard_end(guard);
    }
    return address - (uintptr_t)start < size ? (uintptr_t)start + size : 0;
}

struct task_usage task_usage(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage); /* its times are only as fine as the kernel's tick */
    return (struct task_usage){clock_ns(CLOCK_THREAD_CPUTIME_ID), (uint64_t)usage.ru_nvcsw};
}

bool task_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

void task_once(pthread_once_t *once, void (*run)(void))
{
    pthread_once(once, run);
}

void task_on_fork(void (*in_child)(void))
{
    pthread_atfork(NULL, NULL, in_child);
}

void task_on_exit(void (*run)(void))
{
    (void)atexit(run);
}

void task_on_thread_end(void (*end)(void *), void *value)
{
    static pthread_key_t key;
    static bool has_key;
    lock_take(LOCK_START);
    has_key = has_key || pthread_key_create(&key, end) == 0;
    if (has_key)
        pthread_setspecific(key, value);
    lock_drop(LOCK_START);
}

void task_sleep(long ns)
{
    struct errno_guard guard = errno_guard_begin();
    nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
    errno_guard_end(guard);
}
