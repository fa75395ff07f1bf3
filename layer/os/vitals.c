#include "os/vitals.h"

#include "os/small_file.h"
#include "os/task.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { STAT_BYTES = 1024, STATE_FIELD = 3, FLAGS_FIELD = 9, EXIT_FIELD = 52, EXITING_FLAG = 4 };

/* Older headers have none of these. The call's number is the same on every architecture. */
struct pidfd_answer {
    uint64_t mask, unused;
    uint32_t ids[11];
    int32_t wait_status;
};
enum { PIDFD_OPEN_CALL = 434, PIDFD_EXIT_BIT = 1 << 3 };
#define PIDFD_QUESTION _IOWR(0xff, 11, struct pidfd_answer)

/* NULL once the process or the thread is gone. */
static const char *read_field(int directory, const char *path, int field, char line[STAT_BYTES])
{
    small_file_read_at(directory, path, line, STAT_BYTES);
    return task_stat_field(line, field);
}

struct vitals vitals_open(uint64_t pid, uint64_t started)
{
    char text[STAT_BYTES];
    snprintf(text, sizeof text, "/proc/%llu", (unsigned long long)pid);
    int directory = open(text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const char *field = read_field(directory, "stat", TASK_STARTED_FIELD, text);
    if (field && strtoull(field, NULL, 10) == started)
        return (struct vitals){directory, (int)syscall(PIDFD_OPEN_CALL, (pid_t)pid, 0U), pid};
    if (directory >= 0)
        close(directory);
    return (struct vitals){-1, -1, 0};
}

uint64_t vitals_cpu_ns(const struct vitals *vitals)
{
    clockid_t clock;
    struct timespec used;
    if (!vitals->pid || clock_getcpuclockid((pid_t)vitals->pid, &clock) != 0 ||
        clock_gettime(clock, &used) != 0)
        return 0;
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

bool vitals_is_awake(const struct vitals *vitals, uint32_t tid)
{
    char path[32], line[STAT_BYTES];
    snprintf(path, sizeof path, "task/%u/stat", tid);
    const char *state = read_field(vitals->directory, path, STATE_FIELD, line);
    return state && *state == 'R';
}

static uint64_t read_status(int directory, const char *path, const char *key)
{
    char text[8 * STAT_BYTES];
    small_file_read_at(directory, path, text, sizeof text);
    const char *line = strstr(text, key);
    return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

uint64_t vitals_sleeps(const struct vitals *vitals, uint32_t tid)
{
    char path[32];
    snprintf(path, sizeof path, "task/%u/status", tid);
    return read_status(vitals->directory, path, "\nvoluntary_ctxt_switches:");
}

static bool stops(int signal)
{
    return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/* -1 until its parent has collected it, and before Linux 6.15. */
static int collected_status(const struct vitals *vitals)
{
    struct pidfd_answer answer = {.mask = PIDFD_EXIT_BIT};
    return ioctl(vitals->handle, PIDFD_QUESTION, &answer) == 0 && answer.mask & PIDFD_EXIT_BIT
               ? answer.wait_status
               : -1;
}

struct vitals_signal vitals_signal(const struct vitals *vitals)
{
    char line[STAT_BYTES];
    const char *field = read_field(vitals->directory, "stat", EXIT_FIELD, line);
    const char *flags = task_stat_field(line, FLAGS_FIELD);
    int status = field ? (int)strtol(field, NULL, 10) : 0;
    if (!status)
        status = collected_status(vitals);
    int number = status > 0 && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    /* A debugger's stop leaves a signal there too. */
    bool is_fatal = number && !stops(number) &&
                    (!flags || strtoul(flags, NULL, 10) & EXITING_FLAG ||
                     read_status(vitals->directory, "status", "\nCoreDumping:"));
    /* A parent that has been told of the stop, as a shell is, has taken the signal away. */
    const char *state = task_stat_field(line, STATE_FIELD);
    if (!number && state && (*state == 'T' || *state == 't'))
        number = SIGSTOP;
    return (struct vitals_signal){number, is_fatal};
}

/* A sandbox that imitates /proc has no flags. */
bool vitals_goes_on(const struct vitals *vitals)
{
    char line[STAT_BYTES];
    const char *field = read_field(vitals->directory, "stat", FLAGS_FIELD, line);
    unsigned long flags = field ? strtoul(field, NULL, 10) : 0;
    return flags && !(flags & EXITING_FLAG);
}

/* /proc also gives 0 to one who may not look, which a link that is guarded alike shows. And before
 * Linux 5.17 it gives the status of the first thread, which may have left long before a crash. */
static bool shows_true_zero(const struct vitals *vitals)
{
    struct utsname system;
    char byte;
    return uname(&system) == 0 && strverscmp(system.release, "5.17") >= 0 &&
           readlinkat(vitals->directory, "ns/pid", &byte, 1) > 0;
}

int vitals_exit_status(const struct vitals *vitals, bool is_gone)
{
    char line[STAT_BYTES];
    const char *field = read_field(vitals->directory, "stat", EXIT_FIELD, line);
    const char *flags = task_stat_field(line, FLAGS_FIELD);
    bool is_exiting = field && flags && strtoul(flags, NULL, 10) & EXITING_FLAG;
    int status = is_exiting ? (int)strtol(field, NULL, 10) : 0;
    if (!status && !(is_exiting && is_gone && shows_true_zero(vitals)))
        status = collected_status(vitals);
    return status >= 0 && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
