/* Asking the machine what it offers. Drivers crash and hang, so they are only ever loaded in a
 * child, which has a time limit. */
#pragma once

#include <glib.h>

#define PROBE_LOADER "libOpenCL.so.1"
#define PROBE_PURPOSE "inventory"

enum { PROBE_DEFAULT_TIMEOUT_MS = 15000, PROBE_STATUS_NOT_LOADED = 93 };

enum probe_end {
    PROBE_FINISHED,
    PROBE_NOT_LOADED,  /* `answer` is the linker's message */
    PROBE_NOT_STARTED, /* for this and the rest, `answer` is as in "could not start (...)" */
    PROBE_DIED,
    PROBE_HUNG,
};

typedef struct probe {
    enum probe_end end;
    char *answer;  /* once finished, the library's real path */
    char *printed; /* by the drivers; NULL if nothing */
} probe;

void probe_set_timeout(guint64 ns);

/* Loads a library by name, as a program would. */
probe *probe_locate(const char *library);

/* The same, but one that lacks the function that loaders look for counts as not loaded. */
probe *probe_driver(const char *library);

/* Lists a loader's platforms and devices under libocltrace.so, which appends them to `trace` as a
 * process whose purpose is PROBE_PURPOSE. `changes` is NULL, or variables to set: a name, its
 * value, and so on up to a NULL. */
probe *probe_inventory(const char *loader, const char *trace, const char *const *changes);

/* The environment in which a process records all that it does to `trace`, whatever the user's own
 * settings are. Returns NULL after saying that the library is missing. */
char **probe_environment(const char *trace, const char *purpose);

probe *probe_not_started(const char *cause);
void probe_free(probe *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(probe, probe_free)
