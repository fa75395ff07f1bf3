#include "cmd/diff/timing.h"

#include "common/api/opencl.h"

#include <math.h>

enum { QUICKEST_PERCENTILE = 5, TYPICAL_PERCENTILE = 25, FEWEST_FOR_SPREAD = 3 };

/* Times from inside show smaller changes than the limits, but so do two runs of one program. */
static const double NOTABLE_INSIDE_NS = 250;

/* A first launch takes up to this much longer than it needs to. */
static const double FIRST_LAUNCH_NS = 25000;

/* A CPU's time is shared with all else on the machine. */
struct timing_limits timing_limits_of(bool is_cpu)
{
    return is_cpu ? (struct timing_limits){0.10, 2000} : (struct timing_limits){0.05, 1000};
}

double timing_lone_uncertainty(bool is_cpu)
{
    return is_cpu ? 0.5 : 0.1;
}

bool measure_is_cpu(const struct device_row *device)
{
    return !device->device || device->device->type & CL_DEVICE_TYPE_CPU;
}

static double percentile(const struct histogram *histogram, double percent)
{
    return (double)histogram_percentile(histogram, CLAMP(percent, 1e-9, 100));
}

/* Load on a CPU can slow all of a run's launches, and more of them do not narrow that uncertainty.
 * But undisturbed launches are alike, so the spread of the quickest shows whether there were any.
 * Elsewhere it is that of the percentile itself. */
static double uncertainty_of(const struct tally *tally, bool is_cpu)
{
    const struct histogram *times = &tally->durations;
    double reach = 100 / sqrt((double)tally->outcomes[WORK_TIMED]);
    double high = percentile(times, TYPICAL_PERCENTILE + reach);
    double uncertainty = is_cpu ? high - percentile(times, QUICKEST_PERCENTILE)
                                : (high - percentile(times, TYPICAL_PERCENTILE - reach)) / 2;
    double lone = timing_lone_uncertainty(is_cpu) * percentile(times, TYPICAL_PERCENTILE);
    return tally->outcomes[WORK_TIMED] < FEWEST_FOR_SPREAD
               ? MAX(uncertainty, MAX(lone, FIRST_LAUNCH_NS))
               : uncertainty;
}

static double variance_of(const struct histogram *times, double mean)
{
    double sum = 0;
    for (unsigned i = 0; i < times->bucket_count; i++)
        sum += (double)histogram_weight(times, i) * pow((double)histogram_edge(times, i) - mean, 2);
    return sum / (double)times->weight;
}

void measure_add(struct measure *measure, const struct tally *tally, double weight, bool is_cpu)
{
    if (!tally->outcomes[WORK_TIMED] || !tally->durations.weight)
        return;
    double timed = (double)tally->outcomes[WORK_TIMED];
    double mean = (double)tally_estimate_ns(tally) / (double)tally_accounted(tally);
    measure->weight += weight;
    measure->typical += weight * percentile(&tally->durations, TYPICAL_PERCENTILE);
    measure->uncertainty += weight * uncertainty_of(tally, is_cpu);
    measure->mean += weight * mean;
    double variance = timed < FEWEST_FOR_SPREAD
                          ? pow(MAX(timing_lone_uncertainty(false) * mean, FIRST_LAUNCH_NS), 2)
                          : variance_of(&tally->durations, mean);
    measure->variance_of_mean += weight * weight * variance / timed;
    measure->has_cpu |= is_cpu;
    measure->has_events |= tally->is_rough || !tally->ways.inside;
    measure->is_rough |= tally->is_rough;
    measure->doubt += weight * (double)tally_doubt_ns(tally) / (double)tally_accounted(tally);
}

void timing_judge(struct timing *timing, double a_ns, double b_ns, double noise,
                  struct timing_limits limits)
{
    double least = MAX(limits.least_change, limits.least_change_ns / a_ns);
    timing->a.launch_ns = a_ns;
    timing->b.launch_ns = b_ns;
    timing->change = b_ns / a_ns - 1;
    timing->noise = MAX(noise, least);
    if (fabs(timing->change) > timing->noise)
        timing->verdict = b_ns > a_ns ? TIMING_SLOWER : TIMING_FASTER;
    else
        timing->verdict = fabs(timing->change) > least ? TIMING_UNCLEAR : TIMING_SAME;
}

static bool is_changed(const struct timing *timing)
{
    return timing->verdict == TIMING_SLOWER || timing->verdict == TIMING_FASTER;
}

static double each(const struct measure *measure, double sum)
{
    return measure->weight > 0 ? MAX(sum / measure->weight, 1) : 0;
}

double measure_typical(const struct measure *measure)
{
    return each(measure, measure->typical);
}

/* The mean also sees a change in only some launches, but on a CPU it mostly sees the load, and
 * against another way of timing it sees the slowest events. */
void timing_judge_measures(struct timing *timing, const struct measure *a, const struct measure *b)
{
    bool has_cpu = a->has_cpu || b->has_cpu;
    struct timing_limits limits = timing_limits_of(has_cpu);
    /* Where both runs have a bias, part of it cancels. */
    double doubt_ns = MAX(a->doubt / a->weight, b->doubt / b->weight);
    double a_ns = each(a, a->typical), b_ns = each(b, b->typical);
    double bias = a->is_rough || b->is_rough ? doubt_ns / a_ns : 0;
    /* A time cannot fall by over 100%, so a quicker B's uncertainty is a share of A's time. */
    timing->chance = a->uncertainty / MAX(a->typical, 1) +
                     b->uncertainty / MAX(b->typical, 1) * MIN(b_ns / a_ns, 1);
    timing_judge(timing, a_ns, b_ns, bias + timing->chance, limits);
    bool is_unlike = a->is_rough != b->is_rough && bias > limits.least_change;
    bool has_moved =
        !a->has_events && !b->has_events &&
        fabs(b_ns - a_ns) > MAX(NOTABLE_INSIDE_NS, limits.least_change * MIN(a_ns, b_ns));
    if (timing->verdict == TIMING_SAME && (is_unlike || has_moved))
        timing->verdict = TIMING_UNCLEAR;
    if (has_cpu || a->is_rough != b->is_rough || is_changed(timing))
        return;
    struct timing by_mean = *timing;
    double error =
        hypot(sqrt(a->variance_of_mean) / a->weight, sqrt(b->variance_of_mean) / b->weight);
    a_ns = each(a, a->mean);
    b_ns = each(b, b->mean);
    timing_judge(&by_mean, a_ns, b_ns, (3 * error + doubt_ns) / a_ns, limits);
    if (is_changed(&by_mean))
        *timing = by_mean;
}

/* The number of launches is exact, so it counts whenever a launch's time has stayed the same. */
void timing_judge_growth(struct timing *timing, double launch_ratio, bool b_did_less)
{
    double ratio = launch_ratio * (1 + timing->change);
    timing->raw_growth = ratio - 1;
    if (fabs(ratio - 1) > timing->noise)
        timing->growth = ratio - 1;
    else if (timing->verdict == TIMING_SAME)
        timing->growth = CLAMP(ratio, MIN(launch_ratio, 1), MAX(launch_ratio, 1)) - 1;
    if (timing->verdict == TIMING_UNCLEAR)
        timing->worst_growth = ratio + launch_ratio * timing->chance - 1;
    if (timing->verdict == TIMING_FASTER && b_did_less)
        timing->verdict = TIMING_LESS_WORK;
}

const char *timing_word(enum timing_verdict verdict)
{
    static const char *const words[] = {"slower", "faster", "less-work", "unclear",
                                        "same",   "added",  "removed",   "untimed"};
    return words[verdict];
}
