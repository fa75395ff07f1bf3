/* For a program whose first argument chooses what it does. */
#pragma once

#include <stddef.h>

struct mode {
    const char *name;
    void (*run)(void);
};

#define MODE(function)      \
    {                       \
#function, function \
    }

/* The second argument, as a number, or 0. */
extern long mode_number;

/* Gives main() its status. */
int modes_run(const struct mode *modes, size_t count, int argc, char **argv);
