/* The verification of one traced process. It takes several passes over the run, each in a child
 * process, so what they learn goes to files and to shared memory that outlast a crash. */
#pragma once

#include "ocltrace.h"
#include "values/compare.h"

#include <glib.h>
#include <stdio.h>

struct verify_options {
    const char *device, *against; /* selectors, or NULL */
    struct tolerance tolerance;   /* zeros leave it to the types */
    char **traces;                /* as they were named */
    unsigned timeout_s;           /* 0 leaves it to the length of the run */
    bool is_thorough;             /* no check gives way to save time */
};

/* Where a pass was, for when it dies. */
struct whereabouts {
    bool has_launched;
    bool is_in_launch; /* and nothing else is running */
    bool is_on_second; /* of two players */
    bool has_argument; /* to suspect: one with unwritten memory, or else the only output */
    size_t argument;
};

struct job {
    const struct verify_options *options;
    struct ocltrace *trace;
    const struct ocltrace_process *process;
    unsigned timeout_s; /* for a first run to take no step */
    FILE *journal;      /* see journal.h */
    FILE *ledger;       /* see ledger.h */
    FILE *digests;      /* one for each read of the first pass */
    struct whereabouts *where;
    GHashTable *told; /* the kinds of finding that this process has put in the journal */
};
