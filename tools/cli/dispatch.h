#ifndef CLI_DISPATCH_H
#define CLI_DISPATCH_H

/* Runs the subcommand that a command line names, and returns its exit status. */
int dispatch_command(int argc, char **argv);

#endif
