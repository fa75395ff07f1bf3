#include "host/child.h"

#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

static const int forwarded[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
static struct sigaction inherited[G_N_ELEMENTS(forwarded)];
static volatile sig_atomic_t child_pid;

/* A terminal signals the whole process group, child included, except that a hang-up goes to the
 * session's leader alone. */
static void forward(int number, siginfo_t *origin, void *context)
{
    (void)context;
    int saved = errno;
    bool reached_child =
        origin->si_code == SI_KERNEL &&
        (number == SIGINT || number == SIGQUIT || (number == SIGHUP && getsid(0) != getpid()));
    if (!reached_child && origin->si_pid != child_pid)
        kill(child_pid, number);
    errno = saved;
}

struct child child_fork(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    /* While SIGCHLD is ignored, the child's status would be thrown away. */
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    struct child child = {.pid = fork()};
    if (child.pid == 0)
        signal(SIGCHLD, on_child);
    if (child.pid > 0) {
        child_pid = child.pid;
        struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
        for (size_t i = 0; i < G_N_ELEMENTS(forwarded); i++)
            sigaction(forwarded[i], &action, &inherited[i]);
        signal(SIGPIPE, SIG_IGN);
        signal(SIGXFSZ, SIG_IGN);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}

/* The child is reaped only once nothing is forwarded, so its pid cannot be another's by then. */
static void look_for_end(struct child *child, int options)
{
    siginfo_t end = {0};
    if (child->has_ended || (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child->pid, &end,
                                                       WEXITED | WNOWAIT | options)) == 0 &&
                             !end.si_pid))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(forwarded); i++)
        sigaction(forwarded[i], &inherited[i], NULL);
    waitpid(child->pid, &child->wait_status, 0);
    child->has_ended = true;
}

bool child_is_running(struct child *child)
{
    look_for_end(child, WNOHANG);
    return !child->has_ended;
}

void child_wait(struct child *child)
{
    look_for_end(child, 0);
}

int child_mirror_end(const struct child *child)
{
    if (!WIFSIGNALED(child->wait_status))
        return WEXITSTATUS(child->wait_status);
    int number = WTERMSIG(child->wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* the tool's core would replace the program's */
    signal(number, SIG_DFL);
    raise(number);
    return SHELL_SIGNAL_BASE + number;
}
