#include "cmd/diff/gate.h"

#include "output/words.h"

static const double VAGUE = 0.3;     /* of noise */
static const double rounding = 1e-9; /* growth of exactly the limit passes */

static bool exceeds(const struct gate *gate, double growth)
{
    return growth > gate->limit + rounding;
}

static void judge(struct gate *gate, const struct comparison *comparison, enum subject subject,
                  const struct timing *timing)
{
    if (timing->verdict == TIMING_SAME && timing->chance > MAX(VAGUE, gate->limit) &&
        comparison_matters(comparison, subject, timing))
        words_addf(gate->vague, "%s (noise %.0f%%)", comparison_label(subject, timing),
                   100 * timing->noise);
    if (!exceeds(gate, MAX(MAX(timing->growth, timing->raw_growth), timing->worst_growth)))
        return;
    const char *label = comparison_label(subject, timing);
    bool matters = comparison_matters(comparison, subject, timing);
    if (exceeds(gate, timing->growth) && (matters || subject == SUBJECT_KERNELS))
        words_addf(gate->failed, "%s (%s)", label,
                   timing->verdict == TIMING_ADDED ? "new" : comparison_amount(timing->growth));
    else if (exceeds(gate, timing->worst_growth) && matters)
        words_addf(gate->noisy, "%s (%s, noise %.0f%%)", label,
                   comparison_amount(timing->raw_growth), 100 * timing->noise);
    else if (exceeds(gate, timing->raw_growth) && (matters || subject == SUBJECT_KERNELS))
        words_add(gate->slight, label);
}

/* A program that launches nothing is judged by its transfers. */
static bool has_times(const struct comparison *comparison)
{
    if (comparison->kernels.list->len)
        return comparison->kernels.compared > 0;
    EACH_VAL(const struct timing, timing, comparison->timings[SUBJECT_TRANSFERS])
        if (timing_is_compared(timing))
            return true;
    return false;
}

/* An autotuner answers slower code with less work in a launch, until the launch takes as long. */
static bool may_hide_growth(const struct comparison *comparison)
{
    if (!comparison->work.has_lighter_iterations)
        return false;
    EACH_VAL(const struct timing, timing, comparison->kernels.list)
        if (timing->name == comparison->work.unit && !timing->code)
            return timing->verdict == TIMING_SAME || timing->verdict == TIMING_UNCLEAR;
    return false;
}

struct gate gate_judge(const struct comparison *comparison, double limit)
{
    struct gate gate = {limit,
                        GATE_PASSED,
                        g_ptr_array_new(),
                        g_ptr_array_new(),
                        g_ptr_array_new(),
                        g_ptr_array_new()};
    for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        EACH_VAL(const struct timing, timing, comparison->timings[subject])
            judge(&gate, comparison, subject, timing);
        if (subject == SUBJECT_KERNELS && !gate.failed->len &&
            exceeds(&gate, comparison->kernels.growth))
            words_addf(gate.failed, "all kernels together (%s)",
                       comparison_amount(comparison->kernels.growth));
    }
    gate.outcome = !has_times(comparison)                    ? GATE_NO_TIMES
                   : comparison->work.basis == BASIS_UNEQUAL ? GATE_UNEQUAL
                   : gate.failed->len                        ? GATE_FAILED
                   : may_hide_growth(comparison)             ? GATE_UNEQUAL
                   : gate.noisy->len                         ? GATE_NOISY
                                                             : GATE_PASSED;
    return gate;
}

void gate_clear(struct gate *gate)
{
    g_ptr_array_unref(gate->failed);
    g_ptr_array_unref(gate->noisy);
    g_ptr_array_unref(gate->slight);
    g_ptr_array_unref(gate->vague);
}

const char *gate_word(enum gate_outcome outcome)
{
    static const char *const words[] = {"passed", "failed", "no-times", "unequal", "noisy"};
    return words[outcome];
}
