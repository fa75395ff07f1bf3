/* Experiments on one launch, which has run under two players. Both take part in each, so whatever
 * else the kernel changes, such as a variable at program scope, stays the same in the two. */
#pragma once

#include "cmd/verify/snapshot.h"
#include "values/variation.h"

/* How the players' outputs differ. */
struct difference {
    enum variation variation; /* the worst */
    const struct region *region;
    size_t at;                       /* the first byte there */
    bool has_order, has_exact_order; /* in any output */
};

struct trial {
    const struct pass *pass;
    const struct step *step;
    snapshot *before, *after;
};

/* What the launch has made different: neither memory that it left alone nor a copy of unwritten
 * memory counts. */
struct difference trial_difference(const struct trial *self);

/* These run it again, and leave memory as `after` has it. The first gives both players the same
 * input, and stops at a difference. The second gives each its own, and returns the least. */
struct difference trial_with_same_input(const struct trial *self, unsigned runs);
enum variation trial_with_own_input(const struct trial *self, unsigned runs);

/* Likewise. Whether each player gives its own output again. */
bool trial_is_steady(const struct trial *self, unsigned runs);

/* Likewise. Finds the first unwritten byte that changes the output by more than `noise`. */
bool trial_find_unwritten(const struct trial *self, enum variation noise,
                          const struct region **region, size_t *at);

/* Gives the second player the first's output, but for what the launch left alone. */
void trial_settle(const struct trial *self);
