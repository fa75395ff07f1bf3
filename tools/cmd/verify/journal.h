/* What the passes have to tell, as lines of JSON in the job's file. */
#pragma once

#include "cmd/verify/job.h"
#include "output/findings.h"

/* A launch, in terms that outlast its step. */
struct culprit {
    const char *kernel;
    uint64_t launch;  /* among those of the kernel */
    uint64_t ordinal; /* among all */
};

struct claim {
    const char *id;
    enum finding_severity severity;
    struct culprit culprit;
    const char *name; /* of the argument: "" if it has none, and NULL if no argument is known */
    size_t argument;
    bool has_element;
    int64_t element;
    const char *type; /* of the element */
};

/* A sentence for a kernel whose output varies, and which has no atomics. */
extern const char journal_race_advice[];

/* "argument 1 (out)". Interned. */
const char *journal_argument(size_t index, const char *name);

/* The text continues "Launch 3 of KERNEL ". */
G_GNUC_PRINTF(2, 3) json_t *journal_finding(const struct claim *claim, const char *format, ...);

enum finding_severity journal_severity(const json_t *finding);

/* Takes it over. Of each id and severity, only a kernel's first for each argument is kept. */
void journal_add(const struct job *job, json_t *finding);

/* A sentence on what was not checked. */
G_GNUC_PRINTF(2, 3) void journal_unchecked(const struct job *job, const char *format, ...);

/* Appends all to these arrays, the findings by severity and then in the order of the run. */
void journal_read(const struct job *job, json_t *findings, json_t *unchecked);
