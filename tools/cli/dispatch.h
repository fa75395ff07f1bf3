#pragma once

/* Runs the subcommand that a command line names, and returns its exit status. */
int dispatch_command(int argc, char **argv);
