#include "values/compare.h"

#include "output/json.h"
#include "output/text.h"
#include "output/words.h"

#include <float.h>
#include <math.h>

enum { MOST_SAMPLES = 1024 };

static bool is_tolerated(struct comparison *self, const void *left, const void *right)
{
    const struct tolerance *tolerance = self->tolerance;
    if (!elements_are_real(self->type) && !tolerance->takes_integers)
        return false;
    double expected = elements_value(self->type, left), got = elements_value(self->type, right);
    bool is_lenient = tolerance->relative > 0 || tolerance->absolute > 0;
    if (!isfinite(expected) || !isfinite(got)) {
        bool is_same = is_lenient && isnan(expected) && isnan(got);
        self->not_finite += !is_same;
        return is_same;
    }
    double gap = MIN(fabs(expected - got), DBL_MAX), size = MAX(fabs(expected), fabs(got));
    self->largest_absolute = MAX(self->largest_absolute, gap);
    self->largest_relative = MAX(self->largest_relative, gap > 0 ? gap / size : 0);
    return is_lenient && (gap <= tolerance->absolute || gap <= tolerance->relative * size);
}

void comparison_add(struct comparison *self, const void *expected, const void *got, size_t offset,
                    size_t size)
{
    if (memcmp(expected, got, size) == 0)
        return;
    for (size_t at = 0, step = self->type->size; at + step <= size; at += step) {
        const char *left = (const char *)expected + at, *right = (const char *)got + at;
        if (memcmp(left, right, step) == 0)
            continue;
        self->inexact++;
        if (is_tolerated(self, left, right) || self->wrong++ >= COMPARISON_MOST_SHOWN)
            continue;
        self->first[self->wrong - 1] =
            (struct mismatch){(offset + at) / step, elements_show(self->type, left),
                              elements_show(self->type, right)};
    }
}

json_t *comparison_to_json(const struct comparison *self)
{
    json_t *first = json_array();
    for (size_t i = 0; i < MIN(self->wrong, COMPARISON_MOST_SHOWN); i++) {
        const struct mismatch *one = &self->first[i];
        json_array_append_new(first,
                              JSON_NEW(FIELD(one, element), MEMBER("recorded", one->expected.text),
                                       MEMBER("replayed", one->got.text)));
    }
    return JSON_NEW(MEMBER("type", self->type->name), FIELD(self, inexact), FIELD(self, wrong),
                    FIELD(self, not_finite), FIELD(self, largest_relative),
                    FIELD(self, largest_absolute), MEMBER("first", first));
}

const char *comparison_gaps(const json_t *comparison)
{
    uint64_t not_finite = (uint64_t)json_integer_value(json_object_get(comparison, "not_finite"));
    double relative = json_number_value(json_object_get(comparison, "largest_relative"));
    double absolute = json_number_value(json_object_get(comparison, "largest_absolute"));
    const char *special =
        not_finite ? words_intern("; %s %s NaN or infinite", units_count(not_finite).text,
                                  text_plural(not_finite, "is", "are"))
                   : "";
    if (absolute <= 0)
        return special;
    return words_intern("%s%s the largest differences are %.2g relative and %.2g absolute", special,
                        not_finite ? ", and among the finite ones" : ";", relative, absolute);
}

static int order_reals(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/* A median, which neither zeros nor a few sentinels such as FLT_MAX can move. */
static double usual_magnitude(const struct element_type *type, const char *values, size_t size)
{
    double samples[MOST_SAMPLES];
    size_t taken = 0, count = size / type->size;
    for (size_t i = 0; i < count && taken < MOST_SAMPLES; i++) {
        double magnitude = fabs(elements_value(type, values + i * type->size));
        if (magnitude > 0 && isfinite(magnitude) && magnitude != FLT_MAX && magnitude != DBL_MAX) {
            samples[taken++] = magnitude;
            i += count / MOST_SAMPLES;
        }
    }
    qsort(samples, taken, sizeof *samples, order_reals);
    return taken ? samples[(taken - 1) / 2] : 0;
}

struct tolerance comparison_rounding(const struct element_type *type, double relative,
                                     const void *values, size_t size)
{
    if (relative <= 0)
        relative = type->form != ELEMENT_FLOAT || type->size == sizeof(float) ? COMPARISON_SINGLE
                   : type->size == sizeof(double)                             ? COMPARISON_DOUBLE
                                                                              : COMPARISON_COARSE;
    double step = type->form == ELEMENT_FLOAT ? FLT_MIN : 1.5 / MAX(type->scale, 1);
    double absolute = relative * usual_magnitude(type, values, size);
    return (struct tolerance){relative, .absolute = MAX(absolute, step)};
}
