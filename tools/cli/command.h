/* Subcommands. Each is a folder in cmd/, whose command.c registers it:
 *
 *     static const struct argp_option options[] = {{"top", 'n', "N", 0, "Show N rows", 0}, {0}};
 *     static void take_option(int key, const char *value) { ... }
 *     static int run(const struct invocation *invocation) { ... }
 *
 *     COMMAND(.name = "summary", .purpose = "Where the time went", .order = 30,
 *             .usage = "[TRACE...]", .json = true, .options = options,
 *             .take_option = take_option, .run = run)
 */
#pragma once

#include <argp.h>
#include <glib.h>
#include <stdbool.h>

enum exit_status {
    STATUS_OK = 0,
    STATUS_DOES_NOT_HOLD = 1, /* the thing that the command tests */
    STATUS_TROUBLE = 2,       /* bad usage, an unreadable trace, or output that cannot be written */
};

enum { COMMAND_FIRST_LONG_KEY = 0x100 }; /* for options that have no letter */

struct invocation {
    char **arguments; /* what was not an option; ends with NULL */
    size_t argument_count;
    bool json;
};

struct command {
    const char *name;
    const char *purpose; /* one line, with no full stop */
    int order;           /* in --help, where run is 10 and replay 130; 0 leaves the command out */
    const char *usage;   /* what follows the options; NULL refuses any argument */
    const char *details; /* shown below the options */
    bool json;           /* takes --json */
    bool takes_program;  /* its first argument ends the options, and signals stay as inherited */
    const struct argp_option *options; /* one with no long name is left out */
    void (*take_option)(int key, const char *value);
    int (*run)(const struct invocation *invocation);
};

#define COMMAND(...)                                                \
    __attribute__((constructor)) static void register_command(void) \
    {                                                               \
        static const struct command command = {__VA_ARGS__};        \
        command_register(&command);                                 \
    }

void command_register(const struct command *command);

/* Every `const struct command *` that users see, in the order of --help. */
const GPtrArray *command_list(void);
/* Any command, or NULL. */
const struct command *command_find(const char *name);

/* The command whose --help a refusal points to. */
void command_set_running(const struct command *command);

/* Says what is wrong with the command line, and exits with STATUS_TROUBLE. */
G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) void command_refuse(const char *format, ...);

/* An option's value as nanoseconds, a whole number, or a keyword's index. All refuse a bad one. */
guint64 command_duration(const char *option, const char *value);
gint64 command_instant(const char *option, const char *value); /* nanoseconds, at most 2^63 - 1 */
unsigned command_timeout_s(const char *option, const char *value); /* rounded up; 0 means never */
guint64 command_number(const char *option, const char *value, guint64 least, guint64 most);
size_t command_keyword(const char *option, const char *value, const char *const *words,
                       size_t count);

/* A number from 0 up, such as 1e-5 or 0.1%. */
double command_fraction(const char *option, const char *value);
