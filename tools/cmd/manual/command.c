#include "cmd/manual/manual.h"

static int run(const struct invocation *invocation)
{
    static const char *const formats[] = {"man", "bash", "zsh", "settings"};
    static void (*const printers[])(void) = {manual_print_main_page, manual_print_bash_completion,
                                             manual_print_zsh_completion, manual_print_settings};
    if (invocation->argument_count != 1)
        command_refuse("name one format or command");

    g_autoptr(GPtrArray) commands = manual_commands();
    for (guint i = 0; i < commands->len; i++) {
        const struct command *command = commands->pdata[i];
        if (g_str_equal(command->name, invocation->arguments[0])) {
            manual_print_command_page(command);
            return STATUS_OK;
        }
    }
    printers[command_keyword("FORMAT", invocation->arguments[0], formats, G_N_ELEMENTS(formats))]();
    return STATUS_OK;
}

COMMAND(.name = "manual", .purpose = "Print a man page, a shell's completion or the settings",
        .usage = "man|bash|zsh|settings|COMMAND", .run = run)
