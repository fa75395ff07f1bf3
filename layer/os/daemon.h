/* A process that the program cannot see: no child to wait for, no SIGCHLD, none of its descriptors,
 * another session, and every signal blocked. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct daemon {
    /* The dynamic linker's command line, which runs this library's entry point; or NULL. */
    char *const *command;
    const char *assignment; /* all of its environment */
    /* Runs in a copy of this process, where the command cannot be run. */
    void (*run)(void);
    _Atomic uint32_t *started; /* shared; the daemon makes it other than 0 */
};

/* Finds that command line, once. It asks the dynamic linker, so no lock may be held. */
char *const *daemon_command(const char *directory);

/* False, with errno set, if there is no such process. */
bool daemon_start(const struct daemon *daemon);

/* The rest is for the daemon itself. This one lets daemon_start() return. */
void daemon_begin(const char *name, _Atomic uint32_t *started);

/* From now on it keeps out of the way of the program's threads. */
void daemon_yield(void);

/* Whether SIGURG has come, which also ends a wait. The second one forgets it. */
bool daemon_is_prodded(void);
bool daemon_was_prodded(void);

const char *daemon_variable(const char *name);
_Noreturn void daemon_exit(void);
