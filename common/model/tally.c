#include "common/model/tally.h"

#include <sys/param.h>

enum { LONGEST_PERIOD = 1 << 24 };

static uint64_t period_of(const struct work *work)
{
    return MIN(MAX(work->period, 1), LONGEST_PERIOD);
}

void tally_add(struct tally *tally, const struct work *work)
{
    tally->count++;
    tally->outcomes[work->outcome]++;
    if (work->outcome != WORK_TIMED)
        return;
    tally->total_ns += work->duration_ns;
    histogram_add(&tally->durations, work->duration_ns, period_of(work));
    histogram_add(&tally->queued, (uint64_t)(work->start_ns - work->queued_ns), period_of(work));
}

void tally_merge(struct tally *into, const struct tally *from)
{
    into->count += from->count;
    for (size_t i = 0; i < WORK_OUTCOME_COUNT; i++)
        into->outcomes[i] += from->outcomes[i];
    into->total_ns += from->total_ns;
    histogram_merge(&into->durations, &from->durations);
    histogram_merge(&into->queued, &from->queued);
}

void tally_clear(struct tally *tally)
{
    histogram_clear(&tally->durations);
    histogram_clear(&tally->queued);
}

static void add_moments(struct moments *into, struct moments added)
{
    into->weight += added.weight;
    into->sum += added.sum;
    into->squares += added.squares;
}

static struct moments moments_of(double weight, double value)
{
    return (struct moments){weight, weight * value, weight * value * value};
}

void sample_add(struct sample *sample, const struct work *work)
{
    double period = (double)period_of(work), ns = (double)work->duration_ns;
    sample->skipped += work->outcome == WORK_UNWATCHED;
    if (work->outcome != WORK_TIMED)
        return;
    add_moments(&sample->stand_ins, moments_of(period - 1, ns));
    add_moments(&sample->spread, moments_of(period * (period - 1), ns));
}

void sample_merge(struct sample *into, const struct sample *from)
{
    into->skipped += from->skipped;
    add_moments(&into->stand_ins, from->stand_ins);
    add_moments(&into->spread, from->spread);
}
