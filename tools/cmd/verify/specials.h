/* Counting the NaNs and infinities among floats. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum special { SPECIAL_NAN, SPECIAL_INFINITY, SPECIAL_COUNT };

/* Starts as zeros. */
struct specials {
    uint64_t counts[SPECIAL_COUNT];
    size_t first[SPECIAL_COUNT]; /* in bytes */
    bool has_arithmetic_nan;     /* the negative one of x86, which no constant is */
    bool has_plain_nan;          /* any but the one that is also the largest integer */
};

/* A NaN counts only if arithmetic or the NAN constant gives its bits. Any other is taken for an
 * integer that is stored among floats. The piece lies at `at` bytes. */
void specials_add(struct specials *specials, size_t float_size, const uint8_t *bytes, size_t at,
                  size_t size);
