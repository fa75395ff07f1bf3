/* How two outputs of the same launch differ. */
#pragma once

#include "values/elements.h"

/* From the harmless to the harmful. */
enum variation {
    VARIATION_NONE,
    VARIATION_ROUNDING,
    VARIATION_ORDER,        /* the same values in other places, as when atomics fill a list */
    VARIATION_PARTLY_ORDER, /* many of the same values in other places, or what may be places */
    VARIATION_VALUES,
};

/* Integers below `places` may be places that atomics handed out. */
enum variation variation_of(const struct element_type *type, const void *a, const void *b,
                            size_t size, uint64_t places);
