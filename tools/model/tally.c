#include "model/tally.h"

#include <math.h>

enum { MOST_GROUPS = 1 << 18, LONGEST_PERIOD = 1 << 24 };

/* Weighted sums of durations. */
struct moments {
    double weight, sum, squares;
};

/* A command that was timed with one chance in p stands for p - 1 skipped ones. */
struct group {
    uint64_t id; /* with `tally`, the key */
    struct tally *tally;
    uint64_t skipped;
    struct moments stand_ins; /* each weighs p - 1 */
    struct moments spread;    /* each weighs p (p - 1), as in the Horvitz-Thompson variance */
};

KEY_FUNCTIONS(group, offsetof(struct group, tally) + sizeof(struct tally *))

GHashTable *sampling_new(void)
{
    return g_hash_table_new_full(hash_group, same_group, g_free, NULL);
}

/* Past the limit, a tally's further groups are pooled. */
static struct group *group_of(GHashTable *sampling, struct tally *tally, uint64_t id)
{
    struct group key = {.tally = tally, .id = id};
    struct group *group = g_hash_table_lookup(sampling, &key);
    if (!group && g_hash_table_size(sampling) >= MOST_GROUPS) {
        key.id = 0;
        group = g_hash_table_lookup(sampling, &key);
    }
    if (!group) {
        group = g_memdup2(&key, sizeof key);
        g_hash_table_add(sampling, group);
    }
    return group;
}

static void add_moment(struct moments *moments, double weight, double value)
{
    moments->weight += weight;
    moments->sum += weight * value;
    moments->squares += weight * value * value;
}

static double squares_about(const struct moments *moments, double mean)
{
    return MAX(moments->squares - 2 * mean * moments->sum + mean * mean * moments->weight, 0);
}

static void add_to_group(struct group *group, const struct work *work, double period)
{
    group->skipped += work->outcome == WORK_UNWATCHED;
    if (work->outcome != WORK_TIMED)
        return;
    add_moment(&group->stand_ins, period - 1, (double)work->duration_ns);
    add_moment(&group->spread, period * (period - 1), (double)work->duration_ns);
}

void tally_add(struct tally *tally, const struct work *work, GHashTable *sampling)
{
    uint64_t period = CLAMP(work->period, 1, LONGEST_PERIOD);
    tally->count++;
    tally->outcomes[work->outcome]++;
    if (work->group)
        add_to_group(group_of(sampling, tally, work->group), work, (double)period);
    if (work->outcome != WORK_TIMED)
        return;
    tally->total_ns += work->duration_ns;
    histogram_add(&tally->durations, work->duration_ns, period);
    histogram_add(&tally->queued, (uint64_t)(work->start_ns - work->queued_ns), period);
}

/* A group that sampling never chose is taken to be like its tally, give or take all of that. */
static void guess_group(const struct group *group)
{
    struct tally *tally = group->tally;
    double ns = (double)group->skipped * (double)histogram_percentile(&tally->durations, 50);
    tally->skipped_ns += ns;
    tally->skipped_variance += ns * ns;
}

static void estimate_group(const struct group *group)
{
    if (!group->skipped || !group->tally->outcomes[WORK_TIMED])
        return;
    group->tally->estimated_count += group->skipped;
    if (group->stand_ins.weight <= 0) {
        guess_group(group);
        return;
    }
    double mean = group->stand_ins.sum / group->stand_ins.weight;
    double scale = (double)group->skipped / group->stand_ins.weight;
    group->tally->skipped_ns += (double)group->skipped * mean;
    group->tally->skipped_variance += scale * scale * squares_about(&group->spread, mean);
}

void sampling_finish(GHashTable *sampling)
{
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, sampling);
    for (void *group; g_hash_table_iter_next(&groups, &group, NULL);)
        estimate_group(group);
    g_hash_table_unref(sampling);
}

void tally_clear(struct tally *tally)
{
    histogram_clear(&tally->durations);
    histogram_clear(&tally->queued);
}

static uint64_t whole_ns(double ns)
{
    return (uint64_t)llround(MIN(ns, 1e18));
}

uint64_t tally_estimate_ns(const struct tally *tally)
{
    return tally->total_ns + whole_ns(tally->skipped_ns);
}

uint64_t tally_error_ns(const struct tally *tally)
{
    return whole_ns(1.96 * sqrt(tally->skipped_variance));
}
