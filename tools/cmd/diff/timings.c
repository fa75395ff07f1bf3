#include "cmd/diff/timings.h"

#include "common/api/opencl.h"
#include "trace/string_hash.h"

#include <math.h>

enum { QUICKEST_PERCENTILE = 5, TYPICAL_PERCENTILE = 25, FEWEST_FOR_SPREAD = 3 };

/* What no pair of runs is trusted beyond. A CPU's time is shared with all else on the machine. */
static const struct limits {
    double least_change, least_change_ns, lone_uncertainty;
} on_cpu = {0.10, 2000, 0.5}, elsewhere = {0.05, 1000, 0.1};

/* Times from inside show smaller changes than that, but so do two runs of one program. */
static const double NOTABLE_INSIDE_NS = 250;

/* Sums over a kernel's work sizes, each weighed by its launches. */
struct measure {
    uint64_t launches, total_ns;
    double weight, typical, uncertainty, mean, variance_of_mean;
    double doubt; /* what padded events may be off by */
    bool has_cpu, has_events, is_rough;
};

struct pair {
    const char *name, *code;
    struct measure sides[2];
    GPtrArray *variants[2]; /* of struct command_row, on all devices */
};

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
    double lone =
        (is_cpu ? on_cpu : elsewhere).lone_uncertainty * percentile(times, TYPICAL_PERCENTILE);
    return tally->outcomes[WORK_TIMED] < FEWEST_FOR_SPREAD ? MAX(uncertainty, lone) : uncertainty;
}

static double variance_of(const struct histogram *times, double mean)
{
    double sum = 0;
    for (unsigned i = 0; i < times->bucket_count; i++)
        sum += (double)histogram_weight(times, i) * pow((double)histogram_edge(times, i) - mean, 2);
    return sum / (double)times->weight;
}

static void add_tally(struct measure *measure, const struct tally *tally, bool is_cpu)
{
    if (!tally->outcomes[WORK_TIMED] || !tally->durations.weight)
        return;
    double weight = (double)tally->count, timed = (double)tally->outcomes[WORK_TIMED];
    double mean = (double)tally_estimate_ns(tally) / (double)tally_accounted(tally);
    measure->weight += weight;
    measure->typical += weight * percentile(&tally->durations, TYPICAL_PERCENTILE);
    measure->uncertainty += weight * uncertainty_of(tally, is_cpu);
    measure->mean += weight * mean;
    double variance = timed < FEWEST_FOR_SPREAD ? pow(elsewhere.lone_uncertainty * mean, 2)
                                                : variance_of(&tally->durations, mean);
    measure->variance_of_mean += weight * weight * variance / timed;
    measure->has_cpu |= is_cpu;
    measure->has_events |= tally->is_rough || !tally->ways.inside;
    measure->is_rough |= tally->is_rough;
    measure->doubt += weight * (double)tally_doubt_ns(tally) / (double)tally_accounted(tally);
}

static void add_row(struct measure *measure, const struct command_row *row)
{
    bool is_cpu = !row->device->device || row->device->device->type & CL_DEVICE_TYPE_CPU;
    measure->launches += profile_launches(row);
    measure->total_ns += tally_estimate_ns(&row->tally);
    for (guint j = 0; row->sizes && j < row->sizes->len; j++)
        add_tally(measure, &((const struct size_row *)row->sizes->pdata[j])->tally, is_cpu);
    if (!row->sizes)
        add_tally(measure, &row->tally, is_cpu);
}

static void add_rows(struct pool *pool, GHashTable *index, GPtrArray *pairs, const GPtrArray *rows,
                     int side)
{
    EACH_PTR(const struct command_row, row, rows) {
        struct pair *pair = g_hash_table_lookup(index, row->name);
        if (!pair) {
            pair = POOL_NEW(pool, pair, row->name, .variants = {pool_list(pool), pool_list(pool)});
            g_hash_table_insert(index, (void *)row->name, pair);
            g_ptr_array_add(pairs, pair);
        }
        add_row(&pair->sides[side], row);
        if (row->variants)
            g_ptr_array_extend(pair->variants[side], row->variants, NULL, NULL);
    }
}

static void judge(struct timing *timing, double a_ns, double b_ns, double noise,
                  const struct limits *limits)
{
    double low = MIN(a_ns, b_ns), moved = MAX(a_ns, b_ns) / low - 1;
    double least = MAX(limits->least_change, limits->least_change_ns / low);
    timing->a.launch_ns = a_ns;
    timing->b.launch_ns = b_ns;
    timing->change = b_ns / a_ns - 1;
    timing->noise = MAX(noise, least);
    if (moved > timing->noise)
        timing->verdict = b_ns > a_ns ? TIMING_SLOWER : TIMING_FASTER;
    else
        timing->verdict = moved > least ? TIMING_UNCLEAR : TIMING_SAME;
}

static bool is_changed(const struct timing *timing)
{
    return timing->verdict == TIMING_SLOWER || timing->verdict == TIMING_FASTER;
}

static double each(const struct measure *measure, double sum)
{
    return measure->weight > 0 ? MAX(sum / measure->weight, 1) : 0;
}

/* The mean also sees a change in only some launches, but on a CPU it mostly sees the load. */
static void judge_times(struct timing *timing, const struct measure *a, const struct measure *b)
{
    bool has_cpu = a->has_cpu || b->has_cpu;
    const struct limits *limits = has_cpu ? &on_cpu : &elsewhere;
    /* Where both runs have a bias, part of it cancels. */
    double doubt_ns = MAX(a->doubt / a->weight, b->doubt / b->weight);
    double a_ns = each(a, a->typical), b_ns = each(b, b->typical);
    double bias = a->is_rough || b->is_rough ? doubt_ns / MIN(a_ns, b_ns) : 0;
    judge(timing, a_ns, b_ns,
          bias + a->uncertainty / MAX(a->typical, 1) + b->uncertainty / MAX(b->typical, 1), limits);
    bool is_unlike = a->is_rough != b->is_rough && bias > limits->least_change;
    bool has_moved =
        !a->has_events && !b->has_events &&
        fabs(b_ns - a_ns) > MAX(NOTABLE_INSIDE_NS, limits->least_change * MIN(a_ns, b_ns));
    if (timing->verdict == TIMING_SAME && (is_unlike || has_moved))
        timing->verdict = TIMING_UNCLEAR;
    if (has_cpu || is_changed(timing))
        return;
    struct timing by_mean = *timing;
    double error =
        hypot(sqrt(a->variance_of_mean) / a->weight, sqrt(b->variance_of_mean) / b->weight);
    a_ns = each(a, a->mean);
    b_ns = each(b, b->mean);
    judge(&by_mean, a_ns, b_ns, (3 * error + doubt_ns) / MIN(a_ns, b_ns), limits);
    if (is_changed(&by_mean))
        *timing = by_mean;
}

/* The number of launches is exact, so it counts whenever a launch's time has stayed the same. */
static void judge_growth(struct timing *timing, double launch_ratio)
{
    double ratio = launch_ratio * (1 + timing->change);
    timing->raw_growth = ratio - 1;
    if (MAX(ratio, 1 / ratio) - 1 > timing->noise)
        timing->growth = ratio - 1;
    else if (timing->verdict == TIMING_SAME)
        timing->growth = CLAMP(ratio, MIN(launch_ratio, 1), MAX(launch_ratio, 1)) - 1;
}

static struct timing compare(const struct pair *pair)
{
    const struct measure *a = &pair->sides[0], *b = &pair->sides[1];
    struct timing timing = {pair->name,
                            pair->code,
                            {a->launches, a->total_ns, each(a, a->typical), a->is_rough},
                            {b->launches, b->total_ns, each(b, b->typical), b->is_rough},
                            .verdict = TIMING_UNKNOWN};
    if (!a->launches) {
        timing.verdict = TIMING_ADDED;
    } else if (!b->launches) {
        timing.verdict = TIMING_REMOVED;
        timing.growth = timing.raw_growth = -1;
    } else if (a->weight > 0 && b->weight > 0) {
        judge_times(&timing, a, b);
        judge_growth(&timing, b->weight / a->weight);
    }
    return timing;
}

static void add_timing(GArray *timings, const struct pair *pair)
{
    struct timing timing = compare(pair);
    g_array_append_val(timings, timing);
}

/* They add nothing to their kernel's own row if there is only one code, or none is in both runs. */
static void compare_variants(GArray *timings, const struct pair *kernel)
{
    g_autoptr(pool_owner) pool = pool_new();
    GHashTable *in_a = pool_table(pool, NULL, NULL), *shared = pool_table(pool, NULL, NULL);
    GPtrArray *pairs = pool_list(pool);
    struct pair edited = {kernel->name, .code = "other"};
    EACH_PTR(const struct command_row, row, kernel->variants[0])
        g_hash_table_add(in_a, (void *)row->code);
    for (int side = 1; side >= 0; side--) {
        EACH_PTR(const struct command_row, row, kernel->variants[side]) {
            struct pair *pair = g_hash_table_lookup(shared, row->code);
            if (!pair && side && g_hash_table_contains(in_a, row->code)) {
                pair = POOL_NEW(pool, pair, row->name, .code = row->code);
                g_hash_table_insert(shared, (void *)row->code, pair);
                g_ptr_array_add(pairs, pair);
            }
            add_row(&(pair ? pair : &edited)->sides[side], row);
        }
    }
    if (edited.sides[0].launches || edited.sides[1].launches)
        g_ptr_array_add(pairs, &edited);
    if (pairs->len > 1)
        EACH_PTR(const struct pair, pair, pairs)
            add_timing(timings, pair);
}

static int by_interest(const void *left, const void *right)
{
    const struct timing *first = left, *second = right;
    if ((first->growth != 0) != (second->growth != 0))
        return first->growth != 0 ? -1 : 1;
    uint64_t first_ns = MAX(first->a.total_ns, first->b.total_ns);
    uint64_t second_ns = MAX(second->a.total_ns, second->b.total_ns);
    return (first_ns < second_ns) - (first_ns > second_ns);
}

struct timings timings_compare(const struct profile *a, const struct profile *b)
{
    g_autoptr(pool_owner) pool = pool_new();
    GHashTable *index = pool_table(pool, string_hash, g_str_equal);
    GPtrArray *pairs = pool_list(pool);
    for (int side = 0; side < 2; side++) {
        add_rows(pool, index, pairs, (side ? b : a)->kernels, side);
        add_rows(pool, index, pairs, (side ? b : a)->command_buffers, side);
    }
    struct timings timings = {.kernels = g_array_new(FALSE, FALSE, sizeof(struct timing))};
    double all_a_ns = 0, all_b_ns = 0;
    EACH_PTR(const struct pair, pair, pairs) {
        struct timing timing = compare(pair);
        double a_ns = pair->sides[0].weight * timing.a.launch_ns;
        timings.compared += timing.verdict <= TIMING_SAME;
        if (timing.verdict == TIMING_ADDED) {
            all_b_ns += pair->sides[1].weight * timing.b.launch_ns;
        } else if (timing.verdict != TIMING_UNKNOWN) {
            all_a_ns += a_ns;
            all_b_ns += a_ns * (1 + timing.growth);
        }
        g_array_append_val(timings.kernels, timing);
        compare_variants(timings.kernels, pair);
    }
    timings.growth = all_a_ns > 0 ? all_b_ns / all_a_ns - 1 : 0;
    g_array_sort(timings.kernels, by_interest);
    return timings;
}

const char *timings_word(enum timing_verdict verdict)
{
    static const char *const words[] = {"slower", "faster",  "unclear", "same",
                                        "added",  "removed", "untimed"};
    return words[verdict];
}
