/* What every pass over a run has: the steps, a player, and the memory that each launch takes. All
 * of this runs in a child process, and nothing of it is freed. */
#pragma once

#include "cmd/verify/journal.h"
#include "replay/player.h"
#include "replay/steps.h"
#include "values/signature.h"

enum { PASS_GUARD_BYTES = 16 << 10 };

/* The memory behind one argument. Pointers into one allocation divide it among them. */
struct region {
    const struct resource *memory;
    size_t offset, size; /* in `memory` */
    size_t start;        /* where the argument points, likewise */
    size_t argument;
    const char *name;
    const struct element_type *type;
    bool is_typed, is_written; /* the second unless the kernel surely does not */
};

struct pass {
    const struct job *job;
    struct steps *steps;
    struct player *player;

    /* Of the latest launch. */
    struct culprit culprit;
    const struct signature *signature;
    GArray *regions;
};

struct pass pass_open(const struct job *job);

/* A player whose memory has guard bands and starts unfilled, and whose commands are in one line. */
struct player *pass_player(const struct job *job, const char *device, bool keeps_going);

/* For a pass that looks for races, before its first step. */
void pass_spread_threads(void);

/* The next step, or NULL. A launch is described first. */
const struct step *pass_next(struct pass *pass);

/* The storage that the step has made, or is about to end; or NULL. */
const struct resource *pass_made(const struct step *step);
const struct resource *pass_ending(const struct step *step);

/* Of the latest launch, or NULL if it may write none or several. */
const struct region *pass_only_output(const struct pass *pass);

/* Runs a launch alone, so that a crash can be laid to it. Returns whether the driver took it. */
bool pass_run_alone(const struct pass *pass, struct player *player, const struct step *step);

/* About the element that holds the byte `at`, which counts from the start of the region. */
struct claim pass_claim(const char *id, enum finding_severity severity, struct culprit culprit,
                        const struct region *region, int64_t at);

/* "float 12 of argument 1 (out)". Interned. */
const char *pass_place(const struct claim *claim);

/* An element of a table by slot, which grows as needed. */
void **pass_slot(GPtrArray *table, const struct resource *resource);
