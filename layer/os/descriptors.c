#include "os/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

struct fd_task {
    struct descriptor_task task;
    int error;
};

static int run_here(struct descriptor_task task)
{
    int fd = task.open();
    if (fd < 0)
        return errno;
    task.use(fd, task.argument);
    close(fd);
    return 0;
}

/* The thread trades the program's table for an empty one, which closes nothing of the program's. */
static void *run_with_own_table(void *argument)
{
    struct fd_task *fd_task = argument;
    syscall(SYS_close_range, 0U, UINT_MAX, CLOSE_RANGE_UNSHARE);
    fd_task->error = run_here(fd_task->task);
    return NULL;
}

static int run_apart(struct descriptor_task task)
{
    struct fd_task fd_task = {.task = task};
    pthread_t thread;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread, NULL, run_with_own_table, &fd_task) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started)
        return run_here(task);
    pthread_join(thread, NULL);
    return fd_task.error;
}

int descriptors_run(struct descriptor_task task)
{
    /* In the place of a closed stdout or stderr, our file would get what other threads print. */
    if (fcntl(STDOUT_FILENO, F_GETFD) < 0 || fcntl(STDERR_FILENO, F_GETFD) < 0)
        return run_apart(task);
    int error = run_here(task);
    return error == EMFILE ? run_apart(task) : error;
}
