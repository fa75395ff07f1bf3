#include "cli/command.h"

#include "cli/options.h"
#include "common/settings/nearest.h"
#include "common/settings/values.h"
#include "output/message.h"

#include <signal.h>
#include <stdlib.h>

static GPtrArray *commands;
static const struct command *running;

void command_register(const struct command *command)
{
    if (!commands)
        commands = g_ptr_array_new();
    guint place = 0;
    while (place < commands->len &&
           ((const struct command *)commands->pdata[place])->order <= command->order)
        place++;
    g_ptr_array_insert(commands, (gint)place, (void *)command);
}

const GPtrArray *command_list(void)
{
    return commands;
}

void command_refuse(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *problem = g_strdup_vprintf(format, values);
    va_end(values);
    message_error("%s (see 'ocltrace %s%s--help')", problem, running ? running->name : "",
                  running ? " " : "");
    g_free(problem);
    exit(STATUS_TROUBLE);
}

guint64 command_number(const char *option, const char *value, guint64 least, guint64 most)
{
    guint64 number = 0;
    g_autofree char *digits = g_strstrip(g_strdup(value));
    if (!g_ascii_string_to_unsigned(digits, 10, least, most, &number, NULL))
        command_refuse("%s %s: expected a whole number from %" G_GUINT64_FORMAT
                       " to %" G_GUINT64_FORMAT,
                       option, value, least, most);
    return number;
}

size_t command_keyword(const char *option, const char *value, const char *const *words,
                       size_t count)
{
    size_t index = 0;
    struct value_problem problem;
    if (!value_parse_keyword(value, strlen(value), words, count, &index, &problem))
        command_refuse("%s %s: %s", option, value, problem.text);
    return index;
}

guint64 command_duration(const char *option, const char *value)
{
    value_duration ns;
    struct value_problem problem;
    if (!value_parse_duration(value, &ns, &problem))
        command_refuse("%s %s: %s", option, value, problem.text);
    return ns;
}

static void print_overview(FILE *out)
{
    fputs("Usage: ocltrace COMMAND [OPTION...] [ARGUMENT...]\n"
          "Records what an OpenCL program does, and explains the recording.\n\n",
          out);
    for (guint i = 0; i < commands->len; i++) {
        const struct command *command = commands->pdata[i];
        if (command->order)
            fprintf(out, "  %-10s%s\n", command->name, command->purpose);
    }
    fputs("\nStart with 'ocltrace run -- PROGRAM'. "
          "'ocltrace COMMAND --help' lists a command's options.\n",
          out);
}

static const struct command *find_command(const char *name)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < commands->len; i++) {
        const struct command *command = commands->pdata[i];
        if (g_str_equal(command->name, name))
            return command;
        if (command->order)
            g_ptr_array_add(names, (void *)command->name);
    }
    if (g_str_has_suffix(name, ".oclt"))
        command_refuse("a command must come before the trace, as in 'ocltrace summary %s'", name);
    if (strchr(name, '/') || g_str_equal(name, "--"))
        command_refuse("'%s' is not a command; to trace a program, use 'ocltrace run -- PROGRAM'",
                       name);
    size_t nearest = nearest_word(name, (const char *const *)names->pdata, names->len);
    command_refuse("'%s' is not a command; the nearest is '%s'", name,
                   (const char *)names->pdata[nearest]);
}

static int run_command(int argc, char **argv)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    struct invocation invocation = {0};
    if (!options_parse(running, argc, argv, arguments, &invocation.json))
        return STATUS_OK;
    if (arguments->len && !running->usage)
        command_refuse("%s takes no arguments, but got '%s'", running->name,
                       (const char *)arguments->pdata[0]);
    invocation.argument_count = arguments->len;
    g_ptr_array_add(arguments, NULL);
    invocation.arguments = (char **)arguments->pdata;

    /* A closed pipe ends the command at once and quietly, even if its parent ignores that. */
    if (!running->takes_program)
        signal(SIGPIPE, SIG_DFL);
    return running->run(&invocation);
}

int command_dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_TROUBLE;
    }
    if (g_strv_contains((const char *const[]){"--version", "-V", NULL}, argv[1])) {
        options_print_version();
        return STATUS_OK;
    }
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, argv[1])) {
        if (argc > 2)
            options_print_help(find_command(argv[2]));
        else
            print_overview(stdout);
        return STATUS_OK;
    }
    running = find_command(argv[1]);
    return run_command(argc - 1, argv + 1);
}
