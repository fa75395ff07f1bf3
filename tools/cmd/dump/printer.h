/* Prints one process's events, one a line. */
#ifndef CMD_DUMP_PRINTER_H
#define CMD_DUMP_PRINTER_H

#include "cmd/dump/options.h"

#include <stdio.h>

struct printer;

/* With `among_others`, every line has the process's number. */
struct printer *printer_new(const struct ocltrace_process *process, size_t number,
                            const struct dump_options *options, bool among_others, FILE *file);

/* Prints all that there is so far. Returns false if that was nothing. */
bool printer_catch_up(struct printer *printer, bool among_others);

/* Prints what was left unfinished, and frees the printer. */
void printer_finish(struct printer *printer);

/* Prints a whole trace, one process after another. */
void printer_dump(const struct ocltrace *trace, const struct dump_options *options, FILE *file);

#endif
