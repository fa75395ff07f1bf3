/* The scalars behind the name of a type: a typedef, a macro, or a struct of one scalar type. The
 * program's text settles a name whose definitions agree, which saves a build. For any other, the
 * driver's compiler is asked. */
#pragma once

#include "model/source/definitions.h"
#include "values/elements.h"

struct typedefs {
    const struct definitions *definitions;
    const struct build_spec *spec;
    const struct build_spec_target *target; /* NULL if there is no compiler to ask */
    GHashTable *known;                      /* starts as NULL */
    unsigned builds;
};

/* For a declaration such as "real4*". NULL if it has no one scalar type, or that is unknown. */
const struct element_type *typedefs_resolve(struct typedefs *self, const char *declaration);
void typedefs_clear(struct typedefs *self);
