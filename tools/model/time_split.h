/* One process's wall time, split into phases. */
#pragma once

#include "common/model/figures.h"
#include "common/model/phases.h"
#include "model/walk.h"

struct time_split {
    uint64_t wall_ns; /* the sum of the phases */
    uint64_t phase_ns[PHASE_COUNT];
};

/* The wall time outside builds and start-up. */
static inline uint64_t time_split_running_ns(const struct time_split *split)
{
    return split->wall_ns - split->phase_ns[PHASE_BUILDS] - split->phase_ns[PHASE_STARTUP];
}

/* The time in which a device was at work. */
static inline uint64_t time_split_busy_ns(const struct time_split *split)
{
    return split->phase_ns[PHASE_KERNELS] + split->phase_ns[PHASE_TRANSFERS];
}

static inline void time_split_add(struct time_split *split, enum phase phase, uint64_t ns)
{
    split->phase_ns[phase] += ns;
    split->wall_ns += ns;
}

/* At the end of the walk: the stretch of the process's life to split, within the metered one. */
struct span time_split_span(const struct walk *walk, const struct process_figures *figures,
                            struct span within);

/* What the levels leave of the wall time is the host's. */
struct time_split time_split_of_levels(const struct coverage_result *covered,
                                       bool has_untimed_kernel, uint64_t wall_ns);

/* Gives a phase time that sampling did not see, from those in which it may have passed. */
void time_split_credit(struct time_split *split, enum phase phase, uint64_t ns);

const char *time_split_word(enum phase phase); /* such as "other_calls" */
