/* What memory holds until the program writes it: zeros in one run, and poison in another. Each byte
 * of poison is 0 or a marker, so memory that was only copied can be told from what was computed. */
#pragma once

#include "cmd/verify/pass.h"

/* For each step, after it has run. */
void poison_fill(const struct job *job, struct player *player, const struct step *step,
                 bool is_poisoned);

enum { POISON_NUMBER = 0x45, POISON_NAN = 0xff };

static inline bool poison_is_marker(uint8_t byte)
{
    return byte == POISON_NUMBER || byte == POISON_NAN;
}

/* Whether a byte is as it would be in the two runs if nothing had written it. */
static inline bool poison_is_unwritten(uint8_t plain, uint8_t poisoned)
{
    return !plain && poison_is_marker(poisoned);
}

/* Of what a check finds. It is the same in both runs if only unwritten bytes differ. */
uint64_t poison_digest(struct player *player, const struct step *check);
