/* The outputs of a captured launch, against the recorded ones and from one run to the next. */
#pragma once

#include "cmd/replay/request.h"
#include "replay/player.h"

struct outputs {
    const struct replay_run *run;
    const struct signature *signature;
    struct comparison *comparisons; /* for each of the capture's memories */
    bool *is_output;                /* likewise, once they have been compared */
    uint64_t *digests, *first_digests;
};

struct outputs outputs_new(const struct replay_run *run, struct pool *pool);

/* Takes a check of the first run, or of a later one. */
void outputs_compare(struct outputs *self, struct player *player, const struct step *check);
void outputs_digest(struct outputs *self, struct player *player, const struct step *check);

/* After the first run: adds "matches", "has_effect" and "outputs", and returns the first. */
bool outputs_report(struct outputs *self, json_t *result);

/* After a later one: whether it differed from the first. */
bool outputs_varied(struct outputs *self);
