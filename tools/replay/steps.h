/* A stream of steps, in the order in which one thread is to take them. Every command in it can run
 * as soon as it is issued, so whoever takes them may wait for the device anywhere. */
#pragma once

#include "replay/step.h"

/* Makes them. See run/steps.h and capture_steps.h. */
struct steps;

/* NULL at the end, or where the rest cannot be replayed. */
const struct step *steps_next(struct steps *steps);
void steps_free(struct steps *steps);

/* What cannot be replayed, as "it shares a buffer with OpenGL (clCreateFromGLBuffer)", or NULL. */
const char *steps_refusal(const struct steps *steps);

/* So far. */
struct steps_account {
    uint64_t launches;
    uint64_t reads;           /* that have a check */
    uint64_t unchecked_reads; /* whose bytes the trace lacks, or that are blank */
    uint64_t blank_reads;     /* of memory that nothing had written */
    uint64_t edits;           /* programs whose code the changes replaced */
    bool merges_devices;      /* a context worked on several, and has one here */
    const char *early_end;    /* why the trace's data stops before the run did, or NULL */
    /* NULL, or a clause on a command whose memory was mapped. Some drivers let that work. */
    const char *mapped_use;
    bool may_lack_writes; /* such a map was for writing */
};

struct steps_account *steps_account(struct steps *steps);
