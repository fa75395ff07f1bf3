/* Comparing the values that were expected with those that came. */
#pragma once

#include "values/elements.h"

#include <jansson.h>

enum { COMPARISON_MOST_SHOWN = 5 };

/* The relative differences that rounding explains: of halves and fast functions, floats and
 * doubles. */
#define COMPARISON_COARSE 1e-2
#define COMPARISON_SINGLE 1e-3
#define COMPARISON_DOUBLE 1e-8

struct tolerance {
    double relative, absolute;
    const char *type; /* of elements that nothing declares, or NULL for bytes */
    bool takes_integers;
};

/* Starts as zeros, but for the first two members. */
struct comparison {
    const struct element_type *type;
    const struct tolerance *tolerance;
    uint64_t inexact;    /* elements whose bits differ */
    uint64_t wrong;      /* those of them that the tolerance does not cover */
    uint64_t not_finite; /* those of them that are NaN or infinite on either side */
    double largest_relative, largest_absolute; /* between finite values */
    struct mismatch {
        uint64_t element;
        struct unit_text expected, got;
    } first[COMPARISON_MOST_SHOWN]; /* of the wrong ones */
};

/* Takes a piece that lies at `offset` bytes. It holds whole elements. */
void comparison_add(struct comparison *self, const void *expected, const void *got, size_t offset,
                    size_t size);

json_t *comparison_to_json(const struct comparison *self);

/* From that JSON, a clause that opens with a semicolon and says how large the differences are, or
 * "". Interned. */
const char *comparison_gaps(const json_t *comparison);

/* What rounding explains between two ways to compute these values. Its absolute part follows their
 * usual magnitude, since a sum that nearly cancels keeps the error of its terms. `relative` is 0
 * for the type's own. */
struct tolerance comparison_rounding(const struct element_type *type, double relative,
                                     const void *values, size_t size);
