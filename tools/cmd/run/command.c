#include "cli/command.h"
#include "cmd/dump/printer.h"
#include "cmd/run/device_check.h"
#include "cmd/run/own_command.h"
#include "cmd/run/post_run.h"
#include "common/settings/settings.h"
#include "common/settings/trace_path.h"
#include "common/settings/wine.h"
#include "host/census.h"
#include "host/child.h"
#include "host/destination.h"
#include "host/executable.h"
#include "host/injection.h"
#include "host/library.h"
#include "output/message.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* In the order of the settings. */
static const struct argp_option options[] = {
#define SETTING(field, variable, option, letter, type, argument, help) \
    {option, (letter) ? (letter) : COMMAND_FIRST_LONG_KEY + SETTING_##field, argument, 0, help, 0},
#include "common/settings/settings.def"
#undef SETTING
    {0},
};

static char *given[SETTING_COUNT]; /* as options */

static void take_option(int key, const char *value)
{
    enum setting_id id = 0;
    while (options[id].key != key)
        id++;
    struct settings checked = {0};
    struct value_problem problem;
    g_autofree char *earlier = given[id], *text = g_strdup(value ? value : "1");
    value_strip(text);
    if (!*text)
        command_refuse("--%s needs a value", options[id].name);
    given[id] = id == SETTING_override && earlier ? g_strconcat(earlier, ";", text, NULL)
                                                  : g_steal_pointer(&text);
    if (!settings_set(&checked, id, given[id], &problem))
        command_refuse("--%s %s: %s", options[id].name, given[id], problem.text);
}

/* The tool's environment with the options over it. `settings` points into the result. */
static GStrv gather_settings(struct settings *settings)
{
    GStrv environment = g_get_environ();
    for (size_t id = 0; id < SETTING_COUNT; id++)
        if (given[id])
            environment =
                g_environ_setenv(environment, settings_table[id].variable, given[id], TRUE);
    struct value_problem problem;
    for (char **entry = environment; *entry; entry++) {
        if (settings_is_variable(*entry) && !settings_assign(settings, *entry, &problem)) {
            message_error("%s", problem.text);
            g_strfreev(environment);
            return NULL;
        }
    }
    if (settings_against_data(settings))
        command_refuse("--%s leaves out calls that a replay needs, so it cannot go with --data",
                       settings_against_data(settings)->option);
    /* Now absolute, for children that start in another directory. */
    if (settings->replace)
        environment = g_environ_setenv(environment, settings_table[SETTING_replace].variable,
                                       settings->replace, TRUE);
    return environment;
}

/* Under another `ocltrace run`, the inherited path is that of a trace which is being written. */
static bool joins_outer_run(const struct settings *settings)
{
    const char *preloads = g_getenv("LD_PRELOAD");
    return settings->output && !given[SETTING_output] && preloads &&
           strstr(preloads, "libocltrace");
}

/* What a trace is named after. */
static const char *program_of(char **command)
{
    for (char **word = command + 1; wine_is_loader(command[0]) && *word; word++)
        if (strlen(*word) > strlen(".exe") &&
            !g_ascii_strcasecmp(strchr(*word, 0) - strlen(".exe"), ".exe"))
            return wine_file_name(*word);
    return command[0];
}

/* In the child, whose pid the path may hold. The path goes to `report`; an exec closes that, and
 * a failed one first sends a NUL, which marks the path as invalid. */
static int become_program(char **command, GStrv environment, const struct settings *settings,
                          int report, int claim)
{
    environment = own_command_add(environment, command, given[SETTING_output]);
    char *path = destination_choose(settings->output, program_of(command));
    bool is_quiet = settings->quiet || trace_path_rank() > 0; /* ranks share one terminal */
    if (!path || (!joins_outer_run(settings) && !destination_clear(&path, claim, is_quiet)) ||
        write(report, path, strlen(path)) < 0)
        return STATUS_TROUBLE;
    environment = g_environ_setenv(environment, settings_table[SETTING_output].variable,
                                   destination_pattern(path), TRUE);
    environment = g_environ_unsetenv(environment, settings_table[SETTING_log].variable);
    execvpe(command[0], command, injection_add(environment, library_path()));

    int error = errno;
    message_error("cannot run %s: %s", command[0],
                  error == ENOENT ? "its interpreter or dynamic linker is missing"
                                  : g_strerror(error));
    return write(report, "", 1) == 1 && error == ENOENT ? EXECUTABLE_NOT_FOUND
                                                        : EXECUTABLE_CANNOT_RUN;
}

/* Returns whether the program started. */
static bool receive_path(int report, char *path, size_t room)
{
    size_t length = 0;
    for (ssize_t got; (got = read(report, path + length, room - 1 - length)) > 0;)
        length += (size_t)got;
    path[length] = '\0';
    return length && strlen(path) == length;
}

static bool is_still_running(void *child)
{
    return child_is_running(child);
}

static int trace_command(char **command, GStrv environment, const struct settings *settings)
{
    int report[2], claim = destination_new_claim();
    int64_t began_us = g_get_real_time();
    const char *census = census_open();
    struct child child = pipe2(report, O_CLOEXEC) == 0 ? child_fork() : (struct child){.pid = -1};
    if (child.pid < 0) {
        message_error("cannot start %s: %s", command[0], g_strerror(errno));
        return EXECUTABLE_CANNOT_RUN;
    }
    if (child.pid == 0 && census)
        environment =
            g_environ_setenv(environment, settings_table[SETTING_census].variable, census, TRUE);
    if (child.pid == 0)
        _exit(become_program(command, environment, settings, report[1], claim));

    char path[2 * PATH_MAX];
    close(report[1]);
    bool has_started = receive_path(report[0], path, sizeof path);
    close(report[0]);
    if (has_started && settings->log)
        printer_log(path, stderr, is_still_running, &child);
    child_wait(&child);
    g_autofree char *written = has_started ? destination_locate(path, began_us) : NULL;
    if (written)
        post_run_report(written, command[0], census_close(), child.wait_status, settings);
    return child_mirror_end(&child);
}

static int run(const struct invocation *invocation)
{
    if (!invocation->argument_count)
        command_refuse("name the command to trace, as in 'ocltrace run -- ./program'");
    struct settings settings = {0};
    g_auto(GStrv) environment = gather_settings(&settings);
    if (!environment || !library_path())
        return STATUS_TROUBLE;
    int absence = executable_check(invocation->arguments[0]);
    if (absence)
        return absence;
    if (!device_check_choice(invocation->arguments[0], &settings))
        return STATUS_TROUBLE;
    return trace_command(invocation->arguments, environment, &settings);
}

COMMAND(.name = "run", .purpose = "Record a program, then give the verdict", .order = 10,
        .usage = "[--] COMMAND [ARGUMENT...]",
        .details = "Each option is also a variable: --max-size is OCLTRACE_MAX_SIZE. The command "
                   "and its children share one trace, and an earlier one of that name becomes "
                   "FILE.old, with up to eight before it as FILE.old.N. The exit status is the "
                   "command's own.",
        .takes_program = true, .options = options, .take_option = take_option, .run = run)
