/* Reference material, written from the commands' own options and the settings table. */
#pragma once

#include "cli/command.h"

/* Every `const struct command *` that users see. Free it with g_ptr_array_unref(). */
GPtrArray *manual_commands(void);

/* A command's `struct argp_option`s, with those that all commands share. */
GArray *manual_options(const struct command *command);

void manual_print_main_page(void);
void manual_print_command_page(const struct command *command);
void manual_print_bash_completion(void);
void manual_print_zsh_completion(void);
void manual_print_settings(void);

/* The option's letter, or 0. */
static inline int manual_letter(const struct argp_option *option)
{
    return option->key < COMMAND_FIRST_LONG_KEY && g_ascii_isalpha(option->key) ? option->key : 0;
}
