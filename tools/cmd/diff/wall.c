#include "cmd/diff/wall.h"

#include <math.h>

/* Shares, and the time that a scheduler or a disk can add to any loop, or to any run. */
static const double LEAST_OF_LOOP = 0.1, LEAST_OF_LOOP_NS = 20e6;
static const double LEAST_OF_RUN = 0.25, LEAST_OF_RUN_NS = 200e6;
static const double LONE_NOISE = 0.5; /* between two times that were each measured once */

enum { FEWEST_PACES = 3 };

/* The pieces of a loop are to it what launches are to a kernel on a CPU. */
static struct measure measure_paces(const struct loop *loop)
{
    struct tally tally = {0};
    struct measure measure = {0};
    EACH_VAL(const uint64_t, ns, loop->paces)
        tally_add(&tally, &(struct work){.outcome = WORK_TIMED, .duration_ns = *ns});
    measure_add(&measure, &tally, 1, true);
    tally_clear(&tally);
    return measure;
}

/* Without device times, a piece may show only how fast the host enqueued. */
static bool has_paces(const struct loop *loop)
{
    return loop->paces->len >= FEWEST_PACES && loop->best_ns;
}

static struct timing compare_loops(const struct loop *a, const struct loop *b,
                                   const struct equal_work *work)
{
    struct timing timing = {"iteration",
                            .a = {a->iterations, .total_ns = a->iterations * a->iteration_ns},
                            .b = {b->iterations, .total_ns = b->iterations * b->iteration_ns}};
    struct timing_limits limits = {LEAST_OF_LOOP,
                                   LEAST_OF_LOOP_NS / (double)MIN(a->measured, b->measured)};
    struct timing by_mean = timing;
    timing_judge(&by_mean, (double)a->iteration_ns, (double)b->iteration_ns, LONE_NOISE, limits);
    bool has_pieces = has_paces(a) && has_paces(b);
    if (has_pieces) {
        struct measure was = measure_paces(a), is = measure_paces(b);
        double a_ns = measure_typical(&was), b_ns = measure_typical(&is);
        timing_judge(&timing, a_ns, b_ns, was.uncertainty / a_ns + is.uncertainty / b_ns, limits);
    }
    /* A quartile cannot see that some of the iterations have slowed, and a mean cannot tell that
     * from load. */
    if (!has_pieces) {
        timing = by_mean;
    } else if (timing.verdict == TIMING_SAME && by_mean.verdict != TIMING_SAME &&
               by_mean.change > LEAST_OF_RUN) {
        timing = by_mean;
        timing.verdict = TIMING_UNCLEAR;
        timing.noise = MAX(timing.noise, timing.change);
    }
    timing_judge_growth(
        &timing, work->basis == BASIS_ITERATION ? 1 : (double)b->iterations / (double)a->iterations,
        work->b_did_less);
    return timing;
}

/* Building a source again is the program's own doing. But the loop's surplus does not tell how many
 * such builds belong to it. */
static uint64_t working_ns(const struct profile *profile, const struct equal_work *work)
{
    return time_split_running_ns(&profile->split) - profile->split.phase_ns[PHASE_TRACER] +
           (work->ratio == 1 ? profile->rebuilds_ns : 0);
}

/* A cold cache also costs time that no call shows, as when a library writes its kernels' source. */
static bool one_is_cold(const struct profile *a, const struct profile *b)
{
    double a_ns = (double)(a->split.phase_ns[PHASE_BUILDS] - a->rebuilds_ns),
           b_ns = (double)(b->split.phase_ns[PHASE_BUILDS] - b->rebuilds_ns);
    return fabs(a_ns - b_ns) > MAX(MIN(a_ns, b_ns), LEAST_OF_RUN_NS);
}

static struct timing compare_runs(const struct profile *a, const struct profile *b,
                                  const struct equal_work *work)
{
    struct timing timing = {"run", .a = {1, .total_ns = working_ns(a, work)},
                            .b = {1, .total_ns = working_ns(b, work)}};
    timing_judge(&timing, MAX((double)timing.a.total_ns, 1),
                 MAX((double)timing.b.total_ns - work->wall_ns, 1), LONE_NOISE,
                 (struct timing_limits){LEAST_OF_RUN, LEAST_OF_RUN_NS});
    timing_judge_growth(&timing, 1, work->b_did_less);
    return timing;
}

GArray *wall_compare(const struct profile *a, const struct profile *b,
                     const struct equal_work *work)
{
    GArray *timings = g_array_new(FALSE, FALSE, sizeof(struct timing));
    if (work->has_loops && work->basis != BASIS_UNEQUAL)
        g_array_append_vals(timings, (struct timing[]){compare_loops(a->loop, b->loop, work)}, 1);
    if (!a->is_partial && !b->is_partial && !one_is_cold(a, b))
        g_array_append_vals(timings, (struct timing[]){compare_runs(a, b, work)}, 1);
    return timings;
}
