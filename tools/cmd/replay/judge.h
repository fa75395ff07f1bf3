/* Comparing one read of a whole run with the recorded one. */
#pragma once

#include "cmd/replay/lineage.h"
#include "cmd/replay/request.h"

enum { JUDGE_POISON = 0x5A }; /* as a float it is too large for a sum to hide */

struct judgement {
    struct origin origin;
    struct comparison comparison; /* of the bytes that are not `unwritten` */
    uint64_t unwritten;           /* bytes that differ, and that nothing wrote in this replay */
    bool is_unstable;             /* others differ between the two replays */
};

/* `poisoned` is NULL, or a player that has taken the same steps, with JUDGE_POISON as its fill. */
struct judgement judge_read(const struct replay_request *request, struct lineage *lineage,
                            struct player *player, struct player *poisoned,
                            const struct step *check);
