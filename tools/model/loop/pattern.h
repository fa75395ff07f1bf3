/* What repeats among the commands of a history. A loop is known by its anchor: a command that comes
 * once in each iteration, whatever else does. */
#pragma once

#include "model/loop/history.h"

enum { PATTERN_FEWEST_INTERVALS = 3 };

struct pattern {
    enum command_mark way; /* in which the anchor is known... */
    uint32_t mark;         /* ...by this */
    size_t usual;          /* commands in an iteration */
    size_t longest;        /* beyond which the loop was interrupted */
    size_t first, last;    /* the anchors between which it holds */
};

/* The loop that takes most time. The history must have been placed. */
bool pattern_find(const struct history *history, struct pattern *found);

/* For a history that opens with the anchor, after `so_far` commands of the loop: how far it goes.
 */
void pattern_follow(const struct history *history, struct pattern *pattern, uint64_t so_far);

static inline bool pattern_is_anchor(const struct pattern *pattern,
                                     const struct past_command *command)
{
    return command->marks[pattern->way] == pattern->mark;
}
