/* The macros, types and functions that a program's text defines. Nothing is expanded, so a name has
 * one definition for each branch of an #if that gives it one. */
#pragma once

#include "common/programs/build_spec.h"
#include "model/source/tokens.h"

enum definition_kind { DEFINITION_MACRO, DEFINITION_TYPE, DEFINITION_FUNCTION };

struct definition {
    enum definition_kind kind;
    const struct token *begin, *end;
    bool pastes;             /* so it may name what its text does not show */
    struct definition *next; /* of the same name */
};

struct definitions {
    GHashTable *by_name;
    GPtrArray *texts, *tokens, *all; /* char *, GArray *, struct definition * */
    bool is_whole;                   /* every part of the program is a source */
    bool has_fast_math;              /* by its options */
    bool is_newer;                   /* likewise, than OpenCL C 1.2 */
    bool is_unclear;                 /* branches leave its brackets unbalanced */
};

struct definitions *definitions_of(const struct build_spec *spec);
void definitions_free(struct definitions *self);

const struct definition *definitions_find(const struct definitions *self, const char *name,
                                          size_t length);
