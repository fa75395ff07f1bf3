/* What a kernel's text names, in itself or through its functions and macros. Where the text does
 * not show what a kernel reaches, it has the traits of its whole program. */
#pragma once

#include "model/source/definitions.h"

enum kernel_trait {
    TRAIT_NO_SOURCE = 1 << 0, /* so it may have any of the others */
    TRAIT_ATOMICS = 1 << 1,
    TRAIT_INFINITY = 1 << 2,
    TRAIT_NAN = 1 << 3,
    TRAIT_BIT_CASTS = 1 << 4,
    TRAIT_FLOATS = 1 << 5, /* of single or half precision */
    TRAIT_DOUBLES = 1 << 6,
    TRAIT_FAST_MATH = 1 << 7, /* whose accuracy is the device's choice */
    TRAIT_GROUPS = 1 << 8,    /* it asks about its work-group */
    TRAIT_LANES = 1 << 9,     /* it may depend on where the device has really put a work-item */
    TRAIT_STATE = 1 << 10,    /* by the driver's word, its program has variables of its own */
};

unsigned traits_of(const struct definitions *definitions, const char *kernel);
