/* Percentiles, the estimates of sampled timing, and overlapping spans, against plain arithmetic. */
#include "common/model/coverage.h"
#include "model/sampling.h"
#include "support/harness.h"

#include <math.h>
#include <stdlib.h>

static int compare_numbers(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

TEST_EACH(percentiles_are_within_one_per_cent, 4)
{
    enum { COUNT = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct histogram histogram = {0};
    uint64_t values[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (uint64_t)exp2(g_rand_double_range(random, 0, 15.9 * (_i + 1)));
        histogram_add(&histogram, values[i], 1);
    }
    qsort(values, COUNT, sizeof *values, compare_numbers);
    for (int percent = 1; percent <= 100; percent++) {
        int rank = percent * COUNT / 100;
        double exact = (double)values[rank - 1];
        ck_assert_double_eq_tol((double)histogram_percentile(&histogram, percent), exact,
                                exact / 100 + 0.1);
    }
    histogram_clear(&histogram);
}

TEST(the_extremes_are_exact)
{
    struct histogram histogram = {0};
    histogram_add(&histogram, UINT64_MAX, 1);
    histogram_add(&histogram, 0, 1);
    ck_assert_uint_eq(histogram_percentile(&histogram, 50), 0);
    ck_assert_uint_eq(histogram_percentile(&histogram, 99), UINT64_MAX);
    histogram_clear(&histogram);
}

/* Two groups of unlike commands, whose period grows as the library's does. Returns the truth. */
static double sample_run(GRand *random, struct tally *tally)
{
    GHashTable *sampling = sampling_new();
    double truth = 0;
    for (int i = 0; i < 8000; i++) {
        struct work work = {.group = 1 + i % 2, .period = i < 2000 ? 4 : 32};
        work.duration_ns = (uint64_t)g_rand_int_range(random, 1000, i % 2 ? 2000 : 90000);
        truth += (double)work.duration_ns;
        work.outcome = g_rand_int(random) % work.period ? WORK_UNWATCHED : WORK_TIMED;
        struct sample sample = {0};
        tally_add(tally, &work);
        sample_add(&sample, &work);
        sampling_add(sampling, tally, work.group, &sample);
    }
    sampling_finish(sampling);
    return truth;
}

TEST(the_stated_error_holds_about_19_times_in_20)
{
    enum { RUNS = 200 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int within = 0;
    for (int run = 0; run < RUNS; run++) {
        struct tally tally = {0};
        double truth = sample_run(random, &tally);
        ck_assert_uint_eq(tally_accounted(&tally), tally.count);
        within += fabs((double)tally_estimate_ns(&tally) - truth) <= (double)tally_error_ns(&tally);
        tally_clear(&tally);
    }
    ck_assert_int_ge(within, RUNS * 90 / 100);
    ck_assert_int_lt(within, RUNS);
}

enum { LEVELS = 3 };

/* `instants` holds each nanosecond's lowest level, plus one. */
static void add_to_both(struct coverage *coverage, uint8_t *instants, unsigned level, int start,
                        int end)
{
    coverage_add(coverage, level, start, end);
    for (int i = start; i < end; i++)
        if (!instants[i] || instants[i] > level + 1)
            instants[i] = (uint8_t)(level + 1);
}

static void assert_same_cover(struct coverage *coverage, const uint8_t *instants, int length,
                              double tolerance)
{
    struct coverage_result result = coverage_finish(coverage);
    double expected[LEVELS + 1] = {0};
    for (int i = 0; i < length; i++)
        expected[instants[i]]++;
    for (size_t level = 0; level < LEVELS; level++)
        ck_assert_double_eq_tol((double)result.level_ns[level], expected[level + 1], tolerance);
}

TEST_EACH(spans_in_any_order_count_once, 8)
{
    enum { LENGTH = 20000, LONGEST = 100 };
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    uint8_t instants[LENGTH + LONGEST] = {0};
    struct coverage *coverage = coverage_new(0);
    for (int i = 0; i < 10 << _i; i++) {
        int start = g_rand_int_range(random, 0, LENGTH);
        add_to_both(coverage, instants, g_rand_int(random) % LEVELS, start,
                    start + g_rand_int_range(random, 0, LONGEST));
    }
    assert_same_cover(coverage, instants, LENGTH + LONGEST, 0.5);
}

TEST_EACH(more_spans_than_are_held_and_one_that_comes_late, 2)
{
    enum { STEP = 10, LENGTH = 500000 * STEP };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static uint8_t instants[LENGTH + 10 * STEP];
    struct coverage *coverage = coverage_new(0);
    for (int now = 0; now < LENGTH; now += STEP) {
        int start = now + g_rand_int_range(random, 0, 5 * STEP);
        add_to_both(coverage, instants, 2 * (g_rand_int(random) % 2), start, start + STEP / 2);
    }
    if (_i)
        add_to_both(coverage, instants, 1, 12345, LENGTH - 12345);
    assert_same_cover(coverage, instants, LENGTH + 10 * STEP, _i ? LENGTH / 4096.0 : 0.5);
}

TEST(gaps_lie_between_spans_and_come_longest_first)
{
    struct coverage *coverage = coverage_new(0);
    const struct span spans[] = {{900, 910},   {1000, 1100}, {1300, 1400},
                                 {1050, 1150}, {1401, 1402}, {1410, 1420}};
    for (size_t i = 0; i < G_N_ELEMENTS(spans); i++)
        coverage_add(coverage, 0, spans[i].start_ns, spans[i].end_ns);
    struct coverage_result result = coverage_finish(coverage);
    const struct span expected[COVERAGE_GAPS] = {{1150, 1300}, {910, 1000}, {1402, 1410}};
    ck_assert_mem_eq(result.gaps, expected, sizeof expected);
    ck_assert_uint_eq(span_length(result.extent), 520);
}
