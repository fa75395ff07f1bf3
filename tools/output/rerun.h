/* Commands that trace a program again: the user's own, with one change. The text is interned, and
 * quoted for a shell. */
#pragma once

#include "common/settings/settings.h"
#include "ocltrace.h"

struct rerun_change {
    enum setting_id setting;
    const char *value; /* NULL for a flag. An override is added to those that there are. */
};

/* A list that ends as these functions expect: CHANGES({SETTING_device, "gpu"}). */
#define CHANGES(...) ((const struct rerun_change[]){__VA_ARGS__, {SETTING_COUNT, NULL}})

/* "ocltrace run OPTIONS -- COMMAND", as `run` was given it, wrappers included. For a process that
 * `run` did not start, it is made from the process's settings and its command line. */
const char *rerun_command(const struct ocltrace_process *process,
                          const struct rerun_change *changes);

/* The COMMAND of that alone. */
const char *rerun_program(const struct ocltrace_process *process);
