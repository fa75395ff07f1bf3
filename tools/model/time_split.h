/* One process's wall time, split into phases. */
#pragma once

#include "common/model/figures.h"
#include "common/model/phases.h"
#include "model/walk.h"

struct time_split {
    uint64_t wall_ns; /* the sum of the phases */
    uint64_t phase_ns[PHASE_COUNT];
};

/* At the end of the walk. `overwritten_ns` is left out of the wall time, and `recorded` is set to
 * the stretch of the process's life that was split, which lies `within` the one that was metered.
 */
struct time_split time_split_of(const struct walk *walk, const struct process_figures *figures,
                                uint64_t overwritten_ns, struct span within, struct span *recorded);

/* Gives a phase time that sampling did not see, from those in which it may have passed. */
void time_split_credit(struct time_split *split, enum phase phase, uint64_t ns);

const char *time_split_word(enum phase phase); /* such as "other_calls" */
