#include "model/sampling.h"

#include "common/model/padding.h"

#include <math.h>

enum {
    MOST_GROUPS = 1 << 18,
    FEWEST_FOR_SPREAD = 8,
    AGREEING_NS = 1500, /* what a corrected median is commonly off by */
    MOST_WARM_UPS = 64, /* launches with an event, before a kernel's copy takes over */
};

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

struct guess {
    double mean, variance; /* of one command */
};

/* The peers ran at other times, and may be of other sizes, so they are never taken for exact. A
 * group that has none is taken to be like its tally, give or take all of that. */
static struct guess guess_from_peers(GHashTable *sampling, const struct group *group)
{
    const struct tally *tally = group->tally;
    const struct group *peers = g_hash_table_lookup(
        sampling, &(struct group){.id = group->sample.peers, .tally = group->tally});
    const struct moments *moments = peers ? &peers->sample.stand_ins : NULL;
    if (moments && moments->weight > 0) {
        double mean = moments->sum / moments->weight;
        return (struct guess){
            mean, MAX(squares_about(moments, mean) / moments->weight, mean * mean / 16)};
    }
    double median = (double)histogram_percentile(
        tally->rough.weight > tally->durations.weight ? &tally->rough : &tally->durations, 50);
    return (struct guess){median, median * median};
}

static void estimate_group(GHashTable *sampling, const struct group *group)
{
    const struct sample *sample = &group->sample;
    if (!sample->skipped || !group->tally->outcomes[WORK_TIMED])
        return;
    double skipped = (double)sample->skipped, weight = sample->stand_ins.weight;
    struct guess guess = guess_from_peers(sampling, group);
    if (weight > 0) {
        /* A handful of commands say too little of their own spread. */
        double count = weight * weight / MAX(sample->spread.weight, weight);
        double least = count < FEWEST_FOR_SPREAD ? guess.variance / MAX(count, 1) : 0;
        guess.mean = sample->stand_ins.sum / weight;
        guess.variance = MAX(squares_about(&sample->spread, guess.mean) / (weight * weight), least);
    }
    group->tally->estimated_count += sample->skipped;
    group->tally->skipped_ns += skipped * guess.mean;
    group->tally->skipped_variance += skipped * skipped * guess.variance;
}

void sampling_finish(GHashTable *sampling)
{
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, sampling);
    for (void *group; g_hash_table_iter_next(&groups, &group, NULL);)
        estimate_group(sampling, group);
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
    return whole_ns(1.96 * sqrt(tally->skipped_variance)) + tally_doubt_ns(tally);
}

/* A bias does not average out, and the skipped commands inherit that of their stand-ins. */
uint64_t tally_doubt_ns(const struct tally *tally)
{
    const struct tally_ways *ways = &tally->ways;
    double each = (double)(ways->doubt_ns + ways->stood_for_doubt_ns) /
                  (double)MAX(tally->outcomes[WORK_TIMED] + ways->stood_for, 1);
    return whole_ns((double)ways->doubt_ns + each * (double)tally->estimated_count);
}

bool tally_is_doubtful(const struct tally *tally)
{
    return padding_matters(tally_doubt_ns(tally), tally_estimate_ns(tally));
}

bool tally_is_estimate(const struct tally *tally)
{
    return tally->estimated_count || tally_is_doubtful(tally);
}

/* Launches with an event are left out where they are few, or say the same less sharply. */
void tally_choose_durations(struct tally *tally)
{
    if (!tally->rough.weight)
        return;
    uint64_t firm_ns = histogram_percentile(&tally->durations, 50);
    uint64_t rough_ns = histogram_percentile(&tally->rough, 50);
    bool agree = MAX(firm_ns, rough_ns) - MIN(firm_ns, rough_ns) <= AGREEING_NS;
    bool are_few = tally->rough.weight <= MIN(MOST_WARM_UPS, tally->ways.inside);
    if (tally->ways.inside && (agree || are_few))
        return;
    tally->is_rough = tally->rough.weight > tally->durations.weight / 100;
    histogram_merge(&tally->durations, &tally->rough);
}

const char *tally_clock_word(const struct tally *tally)
{
    uint64_t timed = tally->outcomes[WORK_TIMED], inside = tally->ways.inside;
    return !timed ? NULL : !inside ? "event" : inside < timed ? "mixed" : "inside";
}
