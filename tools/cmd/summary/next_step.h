/* The one thing to do next. Each analysis offers its best, and the one that is worth most wins. */
#pragma once

#include "model/profile.h"

#include <jansson.h>

/* Starts as zeros. */
struct next_step {
    const char *id, *message; /* interned; NULL if there is no step */
    uint64_t worth_ns;        /* the wall time of this run that it would save */
};

/* Of two that are worth the same, the earlier stays. */
G_GNUC_PRINTF(4, 5)
void next_step_offer(struct next_step *best, const char *id, uint64_t worth_ns, const char *format,
                     ...);

/* The worth of looking into so much time, where the gain cannot be told. */
static inline uint64_t next_step_guess(uint64_t concerned_ns)
{
    return concerned_ns / 4;
}

/* That of the best offer to shorten the program's own code, which names no place. */
uint64_t next_step_host_worth(const struct profile *profile);

/* A step that is worth less is not shown. */
uint64_t next_step_least_ns(const struct profile *profile);

/* Makes the offers that need only the profile, and drops a winner that is not worth the trouble. */
void next_step_finish(const struct profile *profile, struct next_step *best);

json_t *next_step_json(const struct next_step *step); /* NULL if there is no step */
