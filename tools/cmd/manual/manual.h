/* Reference material, written from the commands' own options and the settings table. */
#pragma once

#include "cli/options.h"

#include "trace/containers.h"

void manual_print_main_page(void);
void manual_print_command_page(const struct command *command);
void manual_print_bash_completion(void);
void manual_print_zsh_completion(void);
void manual_print_settings(void);
