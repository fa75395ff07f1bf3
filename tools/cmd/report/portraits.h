/* Gathers what the page can tell of a slice, while the walk still knows it. */
#pragma once

#include "cmd/report/pieces.h"

struct portraits {
    struct arguments *arguments;
    struct in_flight *in_flight;
    struct stacks *stacks;
    GString *text;
    GHashTable *details; /* that commands share; it owns them */
};

/* A new one, with no `enqueuer` yet. An important one has first claim on the room for arguments. */
struct portrait *portraits_take(struct portraits *portraits, const struct slice *slice,
                                bool is_important);
