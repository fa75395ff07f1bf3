/* One subcommand's command line. */
#pragma once

#include "cli/command.h"

/* Hands each option to the command, and adds the other words to `arguments`. Returns false when
 * --help or --version has answered in the command's place. */
bool options_parse(const struct command *command, int argc, char **argv, GPtrArray *arguments,
                   bool *json);

/* The command's `struct argp_option`, the common ones too, without headings and hidden ones. */
GArray *options_shown(const struct command *command);

void options_print_help(const struct command *command);
void options_print_version(void);
