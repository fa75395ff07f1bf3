#include "model/sampling.h"

#include <math.h>

enum { MOST_GROUPS = 1 << 18 };

struct group {
    uint64_t id; /* with `tally`, the key */
    struct tally *tally;
    struct sample sample;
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

static double squares_about(const struct moments *moments, double mean)
{
    return MAX(moments->squares - 2 * mean * moments->sum + mean * mean * moments->weight, 0);
}

void sampling_add(GHashTable *sampling, struct tally *tally, uint64_t group,
                  const struct sample *sample)
{
    sample_merge(&group_of(sampling, tally, group)->sample, sample);
}

/* A group that sampling never chose is taken to be like its tally, give or take all of that. */
static void guess_group(const struct group *group)
{
    struct tally *tally = group->tally;
    double ns = (double)group->sample.skipped * (double)histogram_percentile(&tally->durations, 50);
    tally->skipped_ns += ns;
    tally->skipped_variance += ns * ns;
}

static void estimate_group(const struct group *group)
{
    if (!group->sample.skipped || !group->tally->outcomes[WORK_TIMED])
        return;
    group->tally->estimated_count += group->sample.skipped;
    if (group->sample.stand_ins.weight <= 0) {
        guess_group(group);
        return;
    }
    double mean = group->sample.stand_ins.sum / group->sample.stand_ins.weight;
    double scale = (double)group->sample.skipped / group->sample.stand_ins.weight;
    group->tally->skipped_ns += (double)group->sample.skipped * mean;
    group->tally->skipped_variance += scale * scale * squares_about(&group->sample.spread, mean);
}

void sampling_finish(GHashTable *sampling)
{
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, sampling);
    for (void *group; g_hash_table_iter_next(&groups, &group, NULL);)
        estimate_group(group);
    g_hash_table_unref(sampling);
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
