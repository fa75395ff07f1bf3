#include "cmd/verify/excuses.h"

#include "values/traits.h"
#include "values/variation.h"

#include <float.h>
#include <math.h>

enum { FEW_IN = 32, CANCELLED_STEPS = 16 };

/* `least` is a relative difference to accept whatever the type, or 0. */
static struct comparison compare_as(const struct pass *pass, const struct copy *copy,
                                    const struct element_type *type, double least)
{
    const struct tolerance *asked = &pass->job->options->tolerance;
    size_t size = copy->region->size;
    /* A double is no better than the floats that it may have been made from. */
    bool is_mixed = type->size == sizeof(double) &&
                    (pass->signature->traits & (TRAIT_FLOATS | TRAIT_NO_SOURCE));
    double relative =
        asked->relative > 0 ? asked->relative : MAX(least, is_mixed ? COMPARISON_SINGLE : 0);
    struct tolerance tolerance = comparison_rounding(type, relative, copy->first, size);
    if (asked->absolute > 0)
        tolerance.absolute = asked->absolute;
    tolerance.takes_integers = least > 0;
    struct comparison comparison = {type, .tolerance = &tolerance};
    comparison_add(&comparison, copy->first, copy->second, 0, size);
    comparison.tolerance = NULL;
    return comparison;
}

/* Integers may be rounded floats, of either sign, and bytes may be anything. */
static bool may_be_rounding(const struct pass *pass, const struct copy *copy, double least)
{
    static const char *const guesses[] = {"float", "double", "ushort", "int", "long"};
    const struct element_type *type = copy->region->type;
    bool may_be = !compare_as(pass, copy, type, least).wrong;
    for (size_t i = 0; !may_be && !elements_are_real(type) && i < G_N_ELEMENTS(guesses); i++) {
        const struct element_type *guess = elements_of_declaration(guesses[i]);
        bool fits = guess->form == ELEMENT_SIGNED
                        ? guess->size == type->size
                        : type->size == 1 && copy->region->size % guess->size == 0;
        may_be = fits && !compare_as(pass, copy, guess, least).wrong;
    }
    return may_be;
}

static bool may_be_reordered(const struct pass *pass, const snapshot *after)
{
    if (!(pass->signature->traits & (TRAIT_ATOMICS | TRAIT_NO_SOURCE)))
        return false;
    for (const struct copy *copy = after->at; copy < after->at + after->count; copy++) {
        const struct region *region = copy->region;
        const struct element_type *unit =
            region->is_typed ? region->type : elements_of_declaration("uint");
        enum variation variation =
            copy->first == copy->second
                ? VARIATION_NONE
                : variation_of(unit, copy->first, copy->second, region->size,
                               pass->signature->traits & TRAIT_ATOMICS ? region->size : 0);
        if (variation == VARIATION_ORDER || variation == VARIATION_PARTLY_ORDER)
            return true;
    }
    return false;
}

/* Sentinels such as FLT_MAX are never terms of a sum. */
static double largest_term(snapshot *all)
{
    double largest = 0;
    snapshot_complete(all);
    EACH_COPY(copy, all)
    {
        const struct element_type *type = copy->region->type;
        for (size_t at = 0; type->form == ELEMENT_FLOAT && at + type->size <= copy->region->size;
             at += type->size) {
            double magnitude = fabs(elements_value(type, copy->first + at));
            largest = magnitude < 1e18 ? MAX(largest, magnitude) : largest;
        }
    }
    return largest;
}

/* Where large terms cancel, as in an FFT, their rounding is all that is left. It then shows in many
 * elements, and is too large only in some. */
static bool may_have_cancelled(snapshot *after, const struct comparison *comparison)
{
    double step = comparison->type->size == sizeof(double) ? DBL_EPSILON : FLT_EPSILON;
    return comparison->type->form == ELEMENT_FLOAT && !comparison->not_finite &&
           comparison->inexact > comparison->wrong &&
           comparison->largest_absolute <= CANCELLED_STEPS * step * largest_term(after);
}

const char *excuses_find(const struct pass *pass, snapshot *after, const struct copy *copy,
                         const struct comparison *comparison)
{
    const struct element_type *type = copy->region->type;
    unsigned traits = pass->signature->traits;
    bool makes_integers =
        !elements_are_real(type) && (traits & (TRAIT_FLOATS | TRAIT_DOUBLES | TRAIT_NO_SOURCE));
    if (makes_integers && may_be_rounding(pass, copy, COMPARISON_SINGLE))
        return " The rounding of floats may explain it.";
    if ((traits & TRAIT_FAST_MATH) && may_be_rounding(pass, copy, COMPARISON_COARSE))
        return " It uses fast or native functions, whose accuracy may explain it.";
    if (may_have_cancelled(after, comparison))
        return " That is within the rounding of the largest values that it takes.";
    if (may_be_reordered(pass, after))
        return " The order in which atomics run may explain it.";
    if (makes_integers && !(traits & TRAIT_NO_SOURCE) && type->size >= sizeof(cl_int) &&
        comparison->wrong * FEW_IN <= copy->region->size / type->size)
        return " Floats that lie on a threshold may explain so few.";
    return "";
}

struct comparison excuses_compare(const struct pass *pass, const struct copy *copy)
{
    return compare_as(pass, copy, copy->region->type, 0);
}
