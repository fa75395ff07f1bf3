/* The pass that finds out why two runs differ. Two players take the steps side by side, the second
 * with poison. Where a launch's outputs differ though its inputs do not, it is nondeterministic,
 * and the second player gets the first's output. What poison has changed is left to spread, since
 * it is a fault only if it reaches something that the program reads. */
#pragma once

#include "cmd/verify/job.h"

struct twins_plan {
    uint64_t last_poisoned; /* not 0: later launches find unwritten memory as zeros in both */
    uint64_t last_read;     /* not 0: it ends after this read */
    uint64_t last_launch;   /* not 0: it ends before this launch */
    const char *repeated;   /* the kernel whose launches are run several times; "" for all */
    bool is_wary;           /* it keeps the job's whereabouts, since poison may crash it */
    gint64 budget_us; /* not 0: it ends by then, or later while something is to be explained */
    bool has_mystery; /* two runs are known to differ */
    unsigned timeout_s;
};

/* Nondeterministic kernels go to the journal. The result is isolated_run()'s, and has:
 *
 *     "launches", "is_cut"               how many it took, and whether time ran out
 *     "varies"                           whether any kernel is nondeterministic
 *     "racy", "racy_ordinal"             the first that is a fault
 *     "reached"                          the first read that poison has changed, or 0
 *     "first_suspect", "last_suspect"    the launches before it whose outputs poison changed
 *     "origin"                           the finding for the first of those, or for
 *                                        `last_poisoned`, if it read unwritten memory itself
 */
json_t *twins_run(const struct job *job, struct twins_plan plan);
