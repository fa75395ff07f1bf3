#include "cmd/manual/manual.h"
#include "common/settings/settings.h"

#include <stdio.h>

static void print_text(const char *text)
{
    g_autoptr(GString) escaped = g_string_new(text);
    g_string_replace(escaped, "\\", "\\e", 0);
    g_string_replace(escaped, "-", "\\-", 0);
    g_string_replace(escaped, "'", "\\(aq", 0);
    g_string_replace(escaped, "\n", "\n\\&", 0);
    printf("\\&%s", escaped->str);
}

static void print_line(const char *request, const char *text)
{
    printf("%s\n", request);
    print_text(text);
    printf("\n");
}

static void print_heading(const char *name, const char *purpose)
{
    g_autofree char *title = g_ascii_strup(name, -1);
    printf(".TH %s 1 \"\" \"ocltrace %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- ", title, OCLTRACE_VERSION,
           name);
    print_text(purpose);
    printf("\n");
}

static void print_term(const char *bold, const char *joint, const char *argument, const char *text)
{
    printf(".TP\n\\fB");
    print_text(bold);
    printf("\\fR%s\\fI", argument ? joint : "");
    print_text(argument);
    print_line("\\fR", text);
}

void manual_print_main_page(void)
{
    print_heading("ocltrace", "record what an OpenCL program does, and explain it");
    print_line(".SH SYNOPSIS\n.nf", "ocltrace COMMAND [OPTION...] [ARGUMENT...]\n"
                                    "LD_PRELOAD=libocltrace.so PROGRAM\n"
                                    "OPENCL_LAYERS=/full/path/libocltrace.so PROGRAM");
    print_line(".fi\n.SH DESCRIPTION",
               "libocltrace.so enters an OpenCL program, with no rebuild, and records its calls, "
               "devices, builds and device times in PROGRAM.PID.oclt. The ocltrace command reads "
               "that file, and says which device did the work, why, and where the time went. "
               "Start with 'ocltrace run -- PROGRAM'.");

    printf(".SH COMMANDS\n");
    EACH_PTR(const struct command, command, command_list()) {
        printf(".TP\n.BR ocltrace\\-%s ", command->name);
        print_line("(1)", command->purpose);
    }

    print_line(".SH ENVIRONMENT", "The library reads these. Each is also an option of run.");
    for (const struct setting *at = settings_table; at < settings_table + SETTING_COUNT; at++)
        if (at->option)
            print_term(at->variable, "=", at->argument ? at->argument : "1", at->help);

    print_line(".SH EXIT STATUS",
               "run gives its command's own. The others give 0 when all is well, 1 when the thing "
               "that they test does not hold, and 2 for bad usage, an unreadable trace, or a trace "
               "that lacks what the test needs.");
    print_line(".SH SEE ALSO",
               "The full manual, with guides, is in share/doc/ocltrace/docs under the prefix "
               "where ocltrace is installed. Start with README.md.");
}

void manual_print_command_page(const struct command *command)
{
    g_autofree char *name = g_strconcat("ocltrace-", command->name, NULL);
    g_autofree char *usage = g_strdup_printf("ocltrace %s [OPTION...] %s", command->name,
                                             command->usage ? command->usage : "");
    print_heading(name, command->purpose);
    print_line(".SH SYNOPSIS", usage);
    if (command->details)
        print_line(".SH DESCRIPTION", command->details);

    printf(".SH OPTIONS\n");
    g_autoptr(GArray) options = options_shown(command);
    EACH_VAL(const struct argp_option, option, options) {
        bool has_letter = option->key < COMMAND_FIRST_LONG_KEY && g_ascii_isalpha(option->key);
        g_autofree char *names = has_letter
                                     ? g_strdup_printf("-%c, --%s", option->key, option->name)
                                     : g_strdup_printf("--%s", option->name);
        print_term(names, "=", option->arg, option->doc);
    }
    printf(".SH SEE ALSO\n.BR ocltrace (1)\n");
}
