/* The program of `doctor -- COMMAND`: what goes wrong in its own process. */
#pragma once

#include "cmd/doctor/doctor.h"

typedef struct target {
    const char *name;
    int wait_status;
    inventory *recorded; /* its directory also holds the dynamic linker's logs */
} target;

/* Runs the command to its end, with its output on stderr. Returns NULL after saying why it cannot.
 */
target *target_run(char **argv);
void target_free(target *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(target, target_free)

/* Gives the doctor the program's loader, and this process its directory and its OpenCL variables,
 * so that the machine is examined as the program finds it. */
void target_adopt_environment(const target *self, struct doctor *doctor);

/* Adds what the examination of the machine did not show. */
void target_examine(const target *self, struct doctor *doctor);
