/* What `audit`, `check` and `doctor` have found, each thing with its evidence and its fix. */
#pragma once

#include "trace/containers.h"

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

struct ocltrace_process;

enum finding_severity { FINDING_FAULT, FINDING_WARNING, FINDING_NOTE };

struct finding {
    const char *id; /* stable: scripts rely on it */
    enum finding_severity severity;
    char *message;
    char *evidence;      /* somebody else's words, such as a log; this and the rest may be NULL */
    const char *fix;     /* this and the command are constant or interned */
    const char *command; /* to copy into a shell */
    const struct ocltrace_process *process; /* where it was first seen, or NULL */
    int64_t time_ns;                        /* on that process's clock, or 0 */
};

/* An array of `struct finding *`, which owns them. */
GPtrArray *findings_new(void);

G_GNUC_PRINTF(4, 5)
struct finding *findings_add(GPtrArray *findings, enum finding_severity severity, const char *id,
                             const char *format, ...);

/* The first finding with that id, or NULL. */
const struct finding *findings_find(const GPtrArray *findings, const char *id);
guint findings_count(const GPtrArray *findings, enum finding_severity severity);

const char *findings_word(enum finding_severity severity);

/* These give the most severe first. The new list owns none of them. */
GPtrArray *findings_sorted(const GPtrArray *findings);
void findings_print(const GPtrArray *findings, FILE *out);
json_t *findings_json(const GPtrArray *findings);
