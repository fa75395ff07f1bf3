#include "cli/dispatch.h"

#include "cli/options.h"
#include "common/settings/nearest.h"
#include "trace/containers.h"

#include <signal.h>

static void print_overview(FILE *out)
{
    fputs("Usage: ocltrace COMMAND [OPTION...] [ARGUMENT...]\n"
          "Records what an OpenCL program does, and explains the recording.\n\n",
          out);
    EACH_PTR(const struct command, command, command_list())
        fprintf(out, "  %-10s%s\n", command->name, command->purpose);
    fputs("\nStart with 'ocltrace run -- PROGRAM'. "
          "'ocltrace COMMAND --help' lists a command's options.\n",
          out);
}

static const struct command *find_command(const char *name)
{
    if (command_find(name))
        return command_find(name);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    EACH_PTR(const struct command, command, command_list())
        g_ptr_array_add(names, (void *)command->name);
    if (g_str_has_suffix(name, ".oclt"))
        command_refuse("a command must come before the trace, as in 'ocltrace summary %s'", name);
    if (strchr(name, '/') || g_str_equal(name, "--"))
        command_refuse("'%s' is not a command; to trace a program, use 'ocltrace run -- PROGRAM'",
                       name);
    size_t nearest = nearest_word(name, (const char *const *)names->pdata, names->len);
    command_refuse("'%s' is not a command; the nearest is '%s'", name,
                   (const char *)names->pdata[nearest]);
}

static int run_command(const struct command *command, int argc, char **argv)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    struct invocation invocation = {0};
    command_set_running(command);
    if (!options_parse(command, argc, argv, arguments, &invocation.json))
        return STATUS_OK;
    if (arguments->len && !command->usage)
        command_refuse("%s takes no arguments, but got '%s'", command->name,
                       (const char *)arguments->pdata[0]);
    invocation.argument_count = arguments->len;
    g_ptr_array_add(arguments, NULL);
    invocation.arguments = (char **)arguments->pdata;

    /* A closed pipe ends the command at once and quietly, even if its parent ignores that. */
    if (!command->takes_program)
        signal(SIGPIPE, SIG_DFL);
    return command->run(&invocation);
}

int dispatch_command(int argc, char **argv)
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
    return run_command(find_command(argv[1]), argc - 1, argv + 1);
}
