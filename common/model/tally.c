#include "common/model/tally.h"

#include "common/model/padding.h"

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
    tally->ways.passed_over += work->outcome == WORK_UNWATCHED && work->group;
    if (work->outcome != WORK_TIMED)
        return;
    tally->total_ns += work->duration_ns;
    tally->ways.inside += work->timed_by == TIMED_INSIDE;
    tally->ways.padded += work->timed_by == TIMED_BY_PADDED_EVENT;
    tally->ways.excess_ns += work->excess_ns;
    tally->ways.doubt_ns += work->doubt_ns;
    tally->ways.stood_for += period_of(work) - 1;
    tally->ways.stood_for_doubt_ns += (period_of(work) - 1) * work->doubt_ns;
    bool is_rough = padding_matters(work->doubt_ns, work->duration_ns);
    histogram_add(is_rough ? &tally->rough : &tally->durations, work->duration_ns, period_of(work));
    histogram_add(&tally->queued, (uint64_t)(work->start_ns - work->queued_ns), period_of(work));
}

void tally_merge_sums(struct tally *into, const struct tally *from)
{
    into->count += from->count;
    for (size_t i = 0; i < WORK_OUTCOME_COUNT; i++)
        into->outcomes[i] += from->outcomes[i];
    into->total_ns += from->total_ns;
    into->ways.inside += from->ways.inside;
    into->ways.padded += from->ways.padded;
    into->ways.excess_ns += from->ways.excess_ns;
    into->ways.doubt_ns += from->ways.doubt_ns;
    into->ways.passed_over += from->ways.passed_over;
    into->ways.stood_for += from->ways.stood_for;
    into->ways.stood_for_doubt_ns += from->ways.stood_for_doubt_ns;
    into->estimated_count += from->estimated_count;
    into->skipped_ns += from->skipped_ns;
    into->skipped_variance += from->skipped_variance;
}

void tally_merge(struct tally *into, const struct tally *from)
{
    tally_merge_sums(into, from);
    histogram_merge(&into->durations, &from->durations);
    histogram_merge(&into->queued, &from->queued);
    histogram_merge(&into->rough, &from->rough);
}

void tally_clear(struct tally *tally)
{
    histogram_clear(&tally->durations);
    histogram_clear(&tally->queued);
    histogram_clear(&tally->rough);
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

uint64_t sample_peers(const struct work *work, uint64_t kernel_id)
{
    uint64_t size = MAX(work->bytes, 1);
    for (unsigned i = 0; i < work->size.dimensions; i++)
        size *= work->size.global[i];
    return UINT64_C(1) << 63 | kernel_id << 32 | (work->device_id & 0xffff) << 16 |
           (uint64_t)work->function->kind << 6 | (uint64_t)__builtin_clzll(size | 1);
}

void sample_add_peer(struct sample *peers, const struct work *work)
{
    add_moments(&peers->stand_ins, moments_of(1, (double)work->duration_ns));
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
    into->peers = from->peers;
    add_moments(&into->stand_ins, from->stand_ins);
    add_moments(&into->spread, from->spread);
}
