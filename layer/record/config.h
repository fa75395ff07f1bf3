/* What the library learns from its surroundings as it is loaded, before the program can change
 * its directory or its environment. */
#pragma once

#include "common/settings/settings.h"
#include "os/compiler.h"

struct config {
    struct settings settings;
    char *directory;       /* NULL if it could not be read */
    const char *temporary; /* the directory for such files; NULL with privileges */
    char **assignments;    /* the OCLTRACE_* variables, ending in NULL; NULL if there are none */
    bool privileged;
};

extern INTERNAL struct config config;

void config_load(void);

/* Says what was wrong with the settings. This waits for the first OpenCL call, because a process
 * that makes none prints nothing. */
void config_report(void);
