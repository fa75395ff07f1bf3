#include "cmd/verify/against.h"

#include "cmd/verify/bounds.h"
#include "cmd/verify/poison.h"
#include "cmd/verify/snapshot.h"
#include "output/json.h"
#include "output/words.h"
#include "replay/isolated.h"
#include "values/variation.h"

#include <float.h>
#include <math.h>

enum { FEW_IN = 32, CANCELLED_STEPS = 16 };

struct against {
    const struct job *job;
    const GPtrArray *avoided;
    struct pass pass;
    struct player *players[2];
    GPtrArray *broken; /* by slot: kernels with an argument that the second device refused */
    uint64_t compared, skipped;
    GPtrArray *skipped_kernels;
    const char *problem; /* the first reason for skipping one */
};

/* `least` is a relative difference to accept whatever the type, or 0. */
static struct comparison compare_as(const struct against *self, const struct copy *copy,
                                    const struct element_type *type, double least)
{
    const struct tolerance *asked = &self->job->options->tolerance;
    size_t size = copy->region->size;
    /* A double is no better than the floats that it may have been made from. */
    bool is_mixed = type->size == sizeof(double) &&
                    (self->pass.signature->traits & (TRAIT_FLOATS | TRAIT_NO_SOURCE));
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
static bool may_be_rounding(const struct against *self, const struct copy *copy, double least)
{
    static const char *const guesses[] = {"float", "double", "ushort", "int", "long"};
    const struct element_type *type = copy->region->type;
    bool may_be = !compare_as(self, copy, type, least).wrong;
    for (size_t i = 0; !may_be && !elements_are_real(type) && i < G_N_ELEMENTS(guesses); i++) {
        const struct element_type *guess = elements_of_declaration(guesses[i]);
        bool fits = guess->form == ELEMENT_SIGNED
                        ? guess->size == type->size
                        : type->size == 1 && copy->region->size % guess->size == 0;
        may_be = fits && !compare_as(self, copy, guess, least).wrong;
    }
    return may_be;
}

static bool may_be_reordered(const struct against *self, const snapshot *after)
{
    if (!(self->pass.signature->traits & (TRAIT_ATOMICS | TRAIT_NO_SOURCE)))
        return false;
    for (const struct copy *copy = after->at; copy < after->at + after->count; copy++) {
        const struct region *region = copy->region;
        const struct element_type *unit =
            region->is_typed ? region->type : elements_of_declaration("uint");
        enum variation variation =
            copy->first == copy->second
                ? VARIATION_NONE
                : variation_of(unit, copy->first, copy->second, region->size,
                               self->pass.signature->traits & TRAIT_ATOMICS ? region->size : 0);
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

/* A sentence on what may explain the difference, or "". */
static const char *excuse_of(const struct against *self, snapshot *after, const struct copy *copy,
                             const struct comparison *comparison)
{
    const struct element_type *type = copy->region->type;
    unsigned traits = self->pass.signature->traits;
    bool makes_integers =
        !elements_are_real(type) && (traits & (TRAIT_FLOATS | TRAIT_DOUBLES | TRAIT_NO_SOURCE));
    if (makes_integers && may_be_rounding(self, copy, COMPARISON_SINGLE))
        return " The rounding of floats may explain it.";
    if ((traits & TRAIT_FAST_MATH) && may_be_rounding(self, copy, COMPARISON_COARSE))
        return " It uses fast or native functions, whose accuracy may explain it.";
    if (may_have_cancelled(after, comparison))
        return " That is within the rounding of the largest values that it takes.";
    if (may_be_reordered(self, after))
        return " The order in which atomics run may explain it.";
    if (makes_integers && !(traits & TRAIT_NO_SOURCE) && type->size >= sizeof(cl_int) &&
        comparison->wrong * FEW_IN <= copy->region->size / type->size)
        return " Floats that lie on a threshold may explain so few.";
    return "";
}

static void judge(const struct against *self, snapshot *after, const struct copy *copy)
{
    const struct region *region = copy->region;
    struct comparison comparison = compare_as(self, copy, region->type, 0);
    if (!comparison.wrong)
        return;
    const char *excuse = excuse_of(self, after, copy, &comparison);
    const struct mismatch *first = comparison.first;
    struct claim claim =
        pass_claim("divergence", *excuse ? FINDING_WARNING : FINDING_FAULT, self->pass.culprit,
                   region, (int64_t)(first->element * region->type->size));
    json_t *figures = comparison_to_json(&comparison);
    json_t *finding = journal_finding(
        &claim,
        "gives different output on the two devices from the same input: %s is %s on the first and "
        "%s "
        "on the second. %s of %s %s%s.%s%s",
        pass_place(&claim), first->expected.text, first->got.text,
        units_count(comparison.wrong).text,
        words_count(region->size / region->type->size, region->type->name),
        comparison.wrong == 1 ? "differs" : "differ", comparison_gaps(figures),
        region->is_typed ? "" : " Its type is unknown, so it was compared as bytes.", excuse);
    json_decref(figures);
    journal_add(self->job, finding);
}

static bool runs_on_second(struct against *self, const struct step *step)
{
    const struct launch *launch = step->launch;
    if (g_ptr_array_find_with_equal_func((GPtrArray *)self->avoided, launch->name, g_str_equal,
                                         NULL))
        return false;
    if (!*pass_slot(self->broken, launch->kernel) &&
        pass_run_alone(&self->pass, self->players[1], step))
        return true;
    self->skipped++;
    words_addf(self->skipped_kernels, "%s", launch->name);
    if (!self->problem && self->players[1]->problem)
        self->problem = words_intern("%s", self->players[1]->problem);
    return false;
}

static void take_launch(struct against *self, const struct step *step)
{
    pass_run_alone(&self->pass, self->players[0], step);
    bool has_run = runs_on_second(self, step);
    g_autoptr(snapshot) after = snapshot_take(&self->pass, self->players);
    self->compared += has_run;
    EACH_COPY(copy, after)
    if (has_run && copy->region->is_written && copy->first != copy->second)
        judge(self, after, copy);
    snapshot_align(after);
}

/* A kernel that lacks an argument would run with the one before. */
static void note_refusal(struct against *self, const struct step *step)
{
    const struct resource *first = step->kind == STEP_CALL ? step->operands[0].resource : NULL;
    if (first && first->type == OBJECT_KERNEL && !step->ended)
        *pass_slot(self->broken, first) = self;
}

static void take_step(struct against *self, const struct step *step)
{
    if (step->made)
        *pass_slot(self->broken, step->made) = NULL;
    for (int i = 0; i < 2; i++) {
        if (!player_run(self->players[i], step)) {
            note_refusal(self, step);
            continue;
        }
        bounds_arm(self->players[i], step);
        poison_fill(self->job, self->players[i], step, false);
    }
    const struct resource *made = step->made;
    if (made && made->type == OBJECT_CONTEXT &&
        player_target(self->players[0], made)->device ==
            player_target(self->players[1], made)->device)
        journal_unchecked(self->job, "Whether another device agrees: --against names the device "
                                     "that the replay runs on, so two runs there were compared.");
}

static void run(void *context, json_t *result)
{
    struct against *self = context;
    self->pass = pass_open(self->job);
    self->players[0] = self->pass.player;
    self->players[1] = pass_player(self->job, self->job->options->against, true);
    self->broken = g_ptr_array_new();
    self->skipped_kernels = g_ptr_array_new();
    for (const struct step *step; (step = pass_next(&self->pass));)
        (step->launch ? take_launch : take_step)(self, step);
    if (self->skipped)
        journal_unchecked(self->job, "On the second device, %s of %s: %s",
                          words_launches(self->skipped), words_join(self->skipped_kernels),
                          self->problem ? self->problem : "it refused them.");
    JSON_ADD(result, MEMBER("devices", self->players[1]->devices), FIELD(self, compared),
             FIELD(self, problem));
}

json_t *against_run(const struct job *job, const GPtrArray *avoided, unsigned timeout_s)
{
    return isolated_run(run, &(struct against){job, .avoided = avoided}, timeout_s);
}
