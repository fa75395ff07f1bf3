/* The search for a race in a kernel without atomics: its first launch is run again from the same
 * input, several times as it is and once in reverse. The order of atomics varies harmlessly, so
 * kernels with those are judged by the reads alone. */
#pragma once

#include "cmd/verify/pass.h"

struct races {
    const struct pass *pass;
    struct mirror *mirror;
    GHashTable *seen;                   /* signatures, since one name may be built in many ways */
    GPtrArray *unsearched, *unreversed; /* names of kernels */
    gint64 spare_us;                    /* for the plain repeats */
    bool has_found;
    const char *varying; /* the first kernel without a source whose runs differed */
};

struct races races_open(const struct pass *pass, gint64 spare_us);
/* Takes any step, in the place of the pass's player. Races go to the journal. */
void races_take(struct races *self, const struct step *step);
/* Tells the journal what was not searched. */
void races_conclude(const struct races *self);
