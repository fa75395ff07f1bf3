/* The arguments by which a main loop may be told how much to do in a launch, as an autotuner tells
 * it: small whole numbers that stay the same from one iteration to the next. */
#pragma once

#include "model/profile.h"

struct amount_change {
    const char *kernel; /* interned; NULL if no such argument differs */
    unsigned index;
    uint64_t a, b;
};

/* Of several, it takes the most expensive kernel's, and of those the one that fell furthest. */
struct amount_change amounts_compare(const struct profile *a, const struct profile *b);
