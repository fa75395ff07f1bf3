#include "cmd/manual/manual.h"

static int run(const struct invocation *invocation)
{
    static const char *const formats[] = {"man", "bash", "zsh", "settings"};
    static void (*const printers[])(void) = {manual_print_main_page, manual_print_bash_completion,
                                             manual_print_zsh_completion, manual_print_settings};
    if (invocation->argument_count != 1)
        command_refuse("name one format or command");

    const struct command *command = command_find(invocation->arguments[0]);
    if (command && command->order)
        manual_print_command_page(command);
    else
        printers[command_keyword("FORMAT", invocation->arguments[0], formats,
                                 G_N_ELEMENTS(formats))]();
    return STATUS_OK;
}

COMMAND(.name = "manual", .purpose = "Print a man page, a shell's completion or the settings",
        .usage = "man|bash|zsh|settings|COMMAND", .run = run)
