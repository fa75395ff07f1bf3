/* What this process is called, and how it was started. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct command_line {
    char words[4096]; /* each ends in a NUL */
    size_t length;
    const char *program; /* may point into `words` */
    bool under_wine;     /* the words are then those of the Windows program */
};

void command_line_read(struct command_line *line);
