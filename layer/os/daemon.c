/* The program clones a go-between that has no exit signal, and so is hidden from wait(). That one
 * clones the daemon, which kills it and is then an orphan. Until the exec both run in the program's
 * memory, so they make raw system calls only, past any interposer or sanitizer. */
#include "os/daemon.h"

#include "os/compiler.h"
#include "os/pages.h"
#include "os/segment.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define UNINSTRUMENTED __attribute__((no_sanitize("address", "thread", "undefined")))

#define PARENT_STAYS "OCLTRACE_PARENT_STAYS"

enum { STACK_BYTES = 256 << 10, START_WAIT_NS = 10 * 1000 * 1000, START_WAITS = 200 };

/* glibc's clone(), by the name that sanitizers leave alone. */
int plain_clone(int (*run)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

struct launch {
    const struct daemon *daemon;
    char *stacks; /* the daemon's, then the go-between's */
    bool by_exec;
    bool stays; /* the go-between does, as the daemon's parent */
    _Atomic uint32_t has_ended;
};

static char *command[5];
static atomic_bool is_prodded;

static char *module_of(uintptr_t address, const char *directory)
{
    Dl_info found;
    char *path;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (!dladdr((void *)address, &found) || !found.dli_fname)
        return NULL;
    bool is_relative = *found.dli_fname != '/' && directory;
    return asprintf(&path, "%s/%s", is_relative ? directory : "", found.dli_fname + !is_relative) <
                   0
               ? NULL
               : path;
}

/* The linker and the C library are the program's own, which need not be the system's. */
char *const *daemon_command(const char *directory)
{
    uintptr_t linker = getauxval(AT_BASE); /* 0 if it was itself the command */
    command[0] = linker ? module_of(linker, directory) : realpath("/proc/self/exe", NULL);
    command[1] = (char *)"--library-path";
    command[2] = module_of((uintptr_t)gnu_get_libc_version(), directory);
    command[3] = module_of((uintptr_t)command, directory);
    if (!command[0] || !command[2] || !command[3])
        return NULL;
    *strrchr(command[2], '/') = '\0';
    return command;
}

/* A return alone would end just the thread. For that QEMU takes a lock, which its fork may have
 * copied while another thread held it. */
UNINSTRUMENTED static int leave(void)
{
    syscall(SYS_exit_group, 1);
    return 1;
}

UNINSTRUMENTED static int become_daemon(void *argument)
{
    const struct launch *launch = argument;
    const struct daemon *daemon = launch->daemon;
    const char *environment[] = {daemon->assignment, launch->stays ? PARENT_STAYS "=1" : NULL,
                                 NULL};
    if (launch->by_exec)
        syscall(SYS_execve, daemon->command[0], daemon->command, environment);
    else
        daemon->run();
    return leave();
}

/* Before Linux 5.9 they are listed; without /proc, guessed. */
UNINSTRUMENTED static void close_descriptors(void)
{
    enum { USUAL_LIMIT = 1024 };
    if (syscall(SYS_close_range, 0U, UINT_MAX, 0U) == 0)
        return;
    for (int fd = 0; fd < USUAL_LIMIT; fd++)
        syscall(SYS_close, fd);
    _Alignas(struct dirent64) char entries[4096];
    long list = syscall(SYS_openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY);
    for (long size; (size = syscall(SYS_getdents64, list, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += ((struct dirent64 *)(entries + at))->d_reclen) {
            long fd = 0;
            for (char *digit = ((struct dirent64 *)(entries + at))->d_name; *digit >= '0'; digit++)
                fd = 10 * fd + (*digit - '0');
            if (fd != list)
                syscall(SYS_close, fd);
        }
    }
    syscall(SYS_close, list);
}

/* It shares the memory of a program that may give up its privileges, so it gives up all its own. */
UNINSTRUMENTED static void confine(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_wait4, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {COUNT_OF(rules), rules};
    syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    syscall(SYS_prctl, PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter, 0L, 0L);
}

UNINSTRUMENTED static int go_between(void *argument)
{
    struct launch *launch = argument;
    syscall(SYS_setsid);
    close_descriptors();
    int flags = launch->by_exec ? CLONE_VM | CLONE_VFORK | SIGCHLD : SIGCHLD;
    int daemon = plain_clone(become_daemon, launch->stacks + STACK_BYTES, flags, launch);
    if (launch->stays)
        confine();
    if (daemon > 0)
        syscall(SYS_wait4, daemon, NULL, 0, NULL);
    launch->has_ended = 1;
    return leave();
}

/* Process 1 inherits every orphan, so there the go-between must live on. */
static bool launch_below_init(const struct daemon *daemon, char *stacks)
{
    static struct launch launch;
    launch = (struct launch){daemon, stacks, .by_exec = true, .stays = true};
    if (plain_clone(go_between, stacks + 2 * STACK_BYTES, CLONE_VM, &launch) < 0)
        return false;
    for (int i = 0; i < START_WAITS && !*daemon->started && !launch.has_ended; i++)
        segment_wait(daemon->started, 0, START_WAIT_NS);
    return *daemon->started;
}

static void launch_orphan(struct launch *launch)
{
    char *stack = launch->stacks + 2 * STACK_BYTES;
    int flags = CLONE_VM | CLONE_VFORK, child = plain_clone(go_between, stack, flags, launch);
    sigset_t signals;
    sigpending(&signals);
    /* An emulator may insist on the usual signal, which is then taken back. */
    bool takes_signal = child < 0 && errno == EINVAL && !sigismember(&signals, SIGCHLD);
    if (child < 0 && errno == EINVAL)
        child = plain_clone(go_between, stack, flags | SIGCHLD, launch);
    if (child < 0)
        return;
    syscall(SYS_wait4, child, NULL, __WALL, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    if (takes_signal)
        sigtimedwait(&signals, NULL, &(struct timespec){0});
}

static void launch_either_way(const struct daemon *daemon, char *stacks)
{
    int is_reaper = 0;
    if (prctl(PR_GET_CHILD_SUBREAPER, &is_reaper) == 0 && is_reaper)
        prctl(PR_SET_CHILD_SUBREAPER, 0);
    if (daemon->command)
        launch_orphan(&(struct launch){daemon, stacks, .by_exec = true});
    if (!*daemon->started)
        launch_orphan(&(struct launch){daemon, stacks, .by_exec = false});
    if (is_reaper)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    pages_unmap(stacks, 2 * STACK_BYTES);
}

bool daemon_start(const struct daemon *daemon)
{
    char *stacks = pages_map(2 * STACK_BYTES);
    if (!stacks)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (getpid() != 1 || !daemon->command || !launch_below_init(daemon, stacks))
        launch_either_way(daemon, stacks);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return *daemon->started;
}

static void note_prod(int number __attribute__((unused)))
{
    is_prodded = true;
}

static void raise_limit(__rlimit_resource_t resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0)
        setrlimit(resource, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

void daemon_begin(const char *name, _Atomic uint32_t *started)
{
    sigset_t prod;
    sigemptyset(&prod);
    sigaddset(&prod, SIGURG);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = note_prod, .sa_flags = SA_RESTART}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &prod, NULL);
    syscall(SYS_prctl, PR_SET_NAME, name); /* a sanitizer's own prctl() takes a lock */
    raise_limit(RLIMIT_NOFILE);
    *started = 1;
    segment_wake(started);
    /* An exit would make a tool such as Valgrind report on the go-between as if on the program. */
    if (!getenv(PARENT_STAYS) && getppid() == getsid(0))
        kill(getppid(), SIGKILL);
}

/* The thread that made the first call may have been pinned to one processor. */
void daemon_yield(void)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);

    (void)!chdir("/");
}

bool daemon_is_prodded(void)
{
    return is_prodded;
}

bool daemon_was_prodded(void)
{
    return atomic_exchange(&is_prodded, false);
}

const char *daemon_variable(const char *name)
{
    return getenv(name);
}

void daemon_exit(void)
{
    syscall(SYS_exit_group, 0);
    __builtin_unreachable();
}
