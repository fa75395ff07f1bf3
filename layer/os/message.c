#include "os/message.h"

#include "os/errno_guard.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat original;
static bool bound;

void message_bind(void)
{
    bound = fstat(STDERR_FILENO, &original) == 0;
}

static bool still_ours(void)
{
    struct stat now;
    return bound && fstat(STDERR_FILENO, &now) == 0 && now.st_dev == original.st_dev &&
           now.st_ino == original.st_ino;
}

/* A closed pipe or a file size limit must not kill the program on our account. */
static void write_without_signals(const char *line, size_t length)
{
    sigset_t blocked, before, pending;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    sigpending(&pending);
    if (write(STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG)) {
        int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;
        sigemptyset(&blocked);
        sigaddset(&blocked, raised);
        if (!sigismember(&pending, raised))
            sigtimedwait(&blocked, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void replace_controls(char *line)
{
    for (unsigned char *at = (unsigned char *)line; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0)
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
}

void message_say(const char *format, ...)
{
    struct errno_guard guard = errno_guard_begin();
    char line[2048] = "ocltrace: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    replace_controls(line);
    length = strlen(line);
    line[length++] = '\n';
    if (still_ours())
        write_without_signals(line, length);
    errno_guard_end(guard);
}
