/* Programs that make it hard to keep a trace. */
#include "support/program/modes.h"
#include "support/program/rig.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, LAUNCHES = 10, SMALL_STACK = 128 << 10 };

/* mode_number calls, then ten launches. */
static void round_of_work(void)
{
    for (long i = 0; i < mode_number; i++)
        MUST(clSetKernelArg(rig.kernel, 0, sizeof rig.counter, &rig.counter));
    rig_launch_many(rig.queue, rig.kernel, LAUNCHES);
    MUST(clFinish(rig.queue));
}

/* One round at once and another at each SIGUSR1, until SIGUSR2. */
static void stepped(void)
{
    sigset_t steps;
    sigemptyset(&steps);
    sigaddset(&steps, SIGUSR1);
    sigaddset(&steps, SIGUSR2);
    sigprocmask(SIG_BLOCK, &steps, NULL);
    say("pid %d.", getpid());
    rig_setup();
    for (int round = 1, step = SIGUSR1; step == SIGUSR1; sigwait(&steps, &step)) {
        round_of_work();
        say("round %d.", round++);
    }
}

static void become_nobody(void)
{
    MUST(setgid(NOBODY) || setuid(NOBODY));
}

static void drop(void)
{
    rig_setup();
    become_nobody();
    round_of_work();
}

/* The driver is loaded beforehand, since that user may have no way to it. */
static void drop_in_child(void)
{
    rig_setup();
    round_of_work();
    pid_t child = fork();
    if (!child) {
        become_nobody();
        round_of_work();
        exit(0);
    }
    int status;
    MUST(waitpid(child, &status, 0) != child || status);
}

static void jail(void)
{
    rig_setup();
    MUST(chroot(".") || chdir("/"));
    round_of_work();
}

#define ALLOW(name)                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Any system call is fatal but those of malloc, locks, clocks and exit. */
static void sandbox(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(brk),
        ALLOW(mmap),
        ALLOW(munmap),
        ALLOW(futex),
        ALLOW(clock_gettime),
        ALLOW(clock_nanosleep),
        ALLOW(exit_group),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    rig_setup();
    MUST(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    MUST(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}));
    round_of_work();
}

static void childless(void)
{
    sigset_t child, pending;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child, NULL);
    rig_setup();
    round_of_work();
    sigpending(&pending);
    say("SIGCHLD: %s", yes_no(sigismember(&pending, SIGCHLD)));
    say("children: %s", yes_no(waitpid(-1, NULL, WNOHANG) != -1 || errno != ECHILD));
}

static void childless_reaper(void)
{
    int is_reaper;
    MUST(prctl(PR_SET_CHILD_SUBREAPER, 1));
    childless();
    MUST(prctl(PR_GET_CHILD_SUBREAPER, &is_reaper) || !is_reaper);
}

static int linger(void *unused __attribute__((unused)))
{
    return (int)syscall(SYS_nanosleep, &(struct timespec){.tv_sec = 60}, NULL);
}

/* Its memory outlasts it, as if the system were slow to free that. */
static void crash_slowly(void)
{
    static _Alignas(16) char stack[SMALL_STACK];
    rig_setup();
    round_of_work();
    say("%d", clone(linger, stack + sizeof stack, CLONE_VM | CLONE_FILES, NULL));
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    signal(SIGABRT, SIG_DFL);
    abort();
}

/* The reader of a pipe sees its end only once nobody has the other side. */
static void pipe_end(void)
{
    int ends[2];
    char byte;
    MUST(pipe(ends) || dup2(ends[1], 1000) < 0 || close(ends[1]));
    rig_setup();
    round_of_work();
    MUST(close(1000) || read(ends[0], &byte, 1));
}

/* As many processes, one after the other, each with ten launches. */
static void processes(void)
{
    long count = mode_number;
    mode_number = 0;
    for (int status; count--; MUST(wait(&status) < 0 || status)) {
        if (!fork()) {
            rig_setup();
            round_of_work();
            exit(0);
        }
    }
}

static void *launch_once(void *launched)
{
    rig_launch_many(rig.queue, rig.kernel, 1);
    MUST(clFinish(rig.queue));
    if (launched) {
        pthread_barrier_wait(launched);
        pause();
    }
    return NULL;
}

static void start_threads(pthread_barrier_t *launched)
{
    pthread_attr_t small;
    pthread_t thread;
    MUST(pthread_attr_init(&small) || pthread_attr_setstacksize(&small, SMALL_STACK));
    rig_setup();
    for (long i = 0; i < mode_number; i++) {
        MUST(pthread_create(&thread, &small, launch_once, launched));
        if (launched)
            pthread_barrier_wait(launched);
        else
            MUST(pthread_join(thread, NULL));
    }
}

static void brief_threads(void)
{
    start_threads(NULL);
}

static void lasting_threads(void)
{
    static pthread_barrier_t launched;
    MUST(pthread_barrier_init(&launched, NULL, 2));
    start_threads(&launched);
}

static void same_build(void)
{
    rig_setup();
    for (long i = 0; i < mode_number; i++)
        MUST(clReleaseProgram(rig_build(RIG_KERNEL("again"))));
    rig_run_once(rig_build(RIG_KERNEL("last")), "last");
}

static ssize_t work_when_flushed(void *unused, const char *bytes, size_t size)
{
    (void)unused, (void)bytes;
    round_of_work();
    return (ssize_t)size;
}

/* Streams are flushed after the last destructor. */
static void work_after_exit(void)
{
    rig_setup();
    round_of_work();
    fputc('x', fopencookie(NULL, "w", (cookie_io_functions_t){.write = work_when_flushed}));
}

static void many_kernels(void)
{
    rig_setup();
    for (long i = 0; i < mode_number; i++) {
        char name[100], source[200];
        snprintf(name, sizeof name, "k%080ld", i);
        snprintf(source, sizeof source, "kernel void %s(global int *p) {}", name);
        cl_program program = rig_build(source);
        MUST(clReleaseKernel(rig_new_kernel(program, name, rig.counter)) ||
             clReleaseProgram(program));
    }
    round_of_work();
}

/* The argument goes back and forth between two buffers, and one of them is released. With
 * mode_number odd, that is the one that the launch is left with. */
static void swapped_argument(void)
{
    rig_setup();
    cl_mem buffers[] = {rig_new_counter(), rig.counter};
    for (long i = 0; i < mode_number; i++)
        for (int again = 0; again < 3; again++)
            MUST(clSetKernelArg(rig.kernel, 0, sizeof(cl_mem), &buffers[i % 2]));
    MUST(clReleaseMemObject(buffers[0]));
    rig_launch(rig.queue, rig.kernel, NULL, NULL);
    MUST(clFinish(rig.queue));
}

int main(int argc, char **argv)
{
    static const struct mode modes[] = {
        MODE(stepped),          MODE(drop),
        MODE(drop_in_child),    MODE(jail),
        MODE(sandbox),          MODE(childless),
        MODE(childless_reaper), MODE(pipe_end),
        MODE(processes),        MODE(brief_threads),
        MODE(lasting_threads),  MODE(same_build),
        MODE(many_kernels),     MODE(swapped_argument),
        MODE(work_after_exit),  MODE(crash_slowly),
    };
    return modes_run(modes, COUNT(modes), argc, argv);
}
