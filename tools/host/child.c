#include "host/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

static struct sigaction inherited[NSIG];
static volatile sig_atomic_t child_pid, stop_signal;

static bool is_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP || number == SIGSYS;
}

/* The kernel's signals are about the tool itself or, from a terminal, go to the whole process
 * group. But a hang-up goes to the session's leader alone, and timers stay with the process that
 * was started. */
static bool is_for_child(int number, const siginfo_t *origin)
{
    if (origin->si_code <= SI_USER)
        return origin->si_pid != child_pid && origin->si_pid != getpid();
    if (number == SIGHUP || number == SIGCONT)
        return getsid(0) == getpid();
    return number == SIGALRM || number == SIGVTALRM || number == SIGPROF;
}

static bool has_child_stopped(void)
{
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child_pid, &state, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
           state.si_pid;
}

static void stop_by(int number)
{
    struct sigaction handling;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    stop_signal = 0;
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &handling);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    sigaction(number, &handling, NULL);
}

/* The tool stops once the child has, and only if it was asked to as well: whoever stops the child
 * alone will continue it alone. A terminal that refuses the tool's own output stops it at once. */
static void forward(int number, siginfo_t *origin, void *context)
{
    (void)context;
    int saved = errno;
    if (is_fault(number) && origin->si_code > SI_USER)
        sigaction(number, &inherited[number], NULL); /* the instruction faults again */
    else if (is_for_child(number, origin) && origin->si_code == SI_QUEUE)
        sigqueue(child_pid, number, origin->si_value);
    else if (is_for_child(number, origin))
        kill(child_pid, number);
    if (is_stop(number) || number == SIGCONT)
        stop_signal = number == SIGCONT ? 0 : number;
    if (stop_signal && (has_child_stopped() || (number == SIGTTOU && origin->si_code == SI_KERNEL)))
        stop_by(stop_signal);
    errno = saved;
}

static void forward_signals(pid_t pid)
{
    child_pid = pid;
    struct sigaction action = {.sa_sigaction = forward, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigfillset(&action.sa_mask);
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &action, &inherited[number]);
    /* A failure to print the verdict must not take the place of the child's status. */
    inherited[SIGPIPE].sa_handler = inherited[SIGXFSZ].sa_handler = SIG_IGN;
}

/* SIGKILL cannot be passed on, so the kernel is asked to repeat it. */
static void die_with(pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        raise(SIGKILL);
}

struct child child_fork(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    /* While SIGCHLD is ignored, the child's status would be thrown away. */
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t tool = getpid();
    struct child child = {.pid = fork()};
    if (child.pid == 0) {
        signal(SIGCHLD, on_child);
        die_with(tool);
    }
    if (child.pid > 0) {
        forward_signals(child.pid);
        sigemptyset(&before); /* the child may wait for a signal that it inherits blocked */
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child;
}

/* The child is left unreaped, so its pid cannot become another's, and its writer can still learn
 * from the system what killed it. */
static void look_for_end(struct child *child, int options)
{
    siginfo_t end = {0};
    if (child->has_ended || (TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child->pid, &end,
                                                       WEXITED | WNOWAIT | options)) == 0 &&
                             !end.si_pid))
        return;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &inherited[number], NULL);
    child->wait_status =
        end.si_code == CLD_EXITED ? W_EXITCODE(end.si_status, 0) : W_EXITCODE(0, end.si_status);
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
    waitpid(child->pid, NULL, WNOHANG);
    if (!WIFSIGNALED(child->wait_status))
        return WEXITSTATUS(child->wait_status);
    int number = WTERMSIG(child->wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* the tool's core would replace the program's */
    signal(number, SIG_DFL);
    raise(number);
    return SHELL_SIGNAL_BASE + number;
}
