/* Functions that glibc 2.17 lacks, in terms of ones that it has. Newer headers send plain calls to
 * most of these names. Labels name both sides here, so that no header can redirect them again. */
#ifndef OLD_GLIBC_UNUSED

#include <stdarg.h>

#define NAMED(symbol) __asm__(#symbol)

/* Defines `symbol` as a call to `older`. */
#define SUPPLY(result, symbol, parameters, older, older_parameters, arguments) \
    result older_##symbol older_parameters NAMED(older);                       \
    result newer_##symbol parameters NAMED(symbol);                            \
    result newer_##symbol parameters                                           \
    {                                                                          \
        return older_##symbol arguments;                                       \
    }

#if defined(__x86_64__)
enum { STAT_LAYOUT = 1 };
#elif defined(__i386__)
enum { STAT_LAYOUT = 3 };
#elif defined(__aarch64__)
enum { STAT_LAYOUT = 0 };
#endif

/* clang-format off */
SUPPLY(int, stat64, (const char *path, void *status),
       __xstat64, (int, const char *, void *), (STAT_LAYOUT, path, status))
SUPPLY(int, lstat64, (const char *path, void *status),
       __lxstat64, (int, const char *, void *), (STAT_LAYOUT, path, status))
SUPPLY(int, fstat64, (int fd, void *status),
       __fxstat64, (int, int, void *), (STAT_LAYOUT, fd, status))
SUPPLY(int, fstatat64, (int fd, const char *path, void *status, int flags),
       __fxstatat64, (int, int, const char *, void *, int), (STAT_LAYOUT, fd, path, status, flags))

#define SUPPLY_C23(result, name)                                            \
    SUPPLY(result, __isoc23_##name, (const char *text, char **end, int base), \
           name, (const char *, char **, int), (text, end, base))
SUPPLY_C23(long, strtol)
SUPPLY_C23(long long, strtoll)
SUPPLY_C23(unsigned long, strtoul)
SUPPLY_C23(unsigned long long, strtoull)
/* clang-format on */

int older_fcntl(int fd, int command, ...) NAMED(fcntl);
int newer_fcntl(int fd, int command, ...) NAMED(fcntl64);

int newer_fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
#ifdef __i386__
    /* There the older function would take the locks of open files for ones with 32-bit offsets. */
    enum { OFD_GETLK = 36, OFD_SETLKW = 38 };
    if (command >= OFD_GETLK && command <= OFD_SETLKW)
        return (int)syscall(SYS_fcntl64, fd, command, argument);
#endif
    return older_fcntl(fd, command, argument);
}

pid_t gettid(void)
{
    return (pid_t)syscall(SYS_gettid);
}

typedef void fork_handler(void);
extern void *const this_library NAMED(__dso_handle) __attribute__((visibility("hidden")));

/* clang-format off */
SUPPLY(int, pthread_atfork, (fork_handler *before, fork_handler *parent, fork_handler *child),
       __register_atfork, (fork_handler *, fork_handler *, fork_handler *, void *),
       (before, parent, child, this_library))
/* clang-format on */

#endif
