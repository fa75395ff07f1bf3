/* A command's device stamps, and whether they can be true on their face. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { STAMP_QUEUED, STAMP_SUBMIT, STAMP_START, STAMP_END, STAMP_COUNT };

/* A driver with no clock gives small constants: rusticl answers 0, 1, 2 and 3. */
static inline bool stamps_are_plausible(uint64_t start, uint64_t end)
{
    enum { LARGEST_DUMMY = 16 };
    return start && end > LARGEST_DUMMY && end >= start;
}
